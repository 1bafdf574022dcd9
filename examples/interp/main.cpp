// A customer's pricing rule, run in this process.
#include <iostream>

#include "interp/embed/jail.h"

int main() {
  using namespace std::chrono_literals;
  stockade::interp::Jail jail({.limits = {.memory_bytes = 16 << 20}});
  jail.define("rate", [](const std::string& item) { return item == "tea" ? 1.25 : 2.0; });
  const auto price = jail.compile("def price(item, count): return rate(item) * count");
  std::cout << price.call<double>({.cpu = 10ms}, "tea", 4).value() << '\n';

  const auto runaway = jail.evaluate("while True: pass", {.cpu = 10ms});
  std::cout << runaway.error().type << '\n';
}
