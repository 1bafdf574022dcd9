// The same rule in a confined worker, with a file to read.
#include <iostream>

#include "sandbox/pool/pool.h"

int main() {
  using namespace std::chrono_literals;
  stockade::sandbox::Pool pool({.worker = WORKER});
  stockade::sandbox::Jail jail = pool.jail({.limits = {.memory_bytes = 16 << 20}});
  jail.define("rate", [](const std::string& item) { return item == "tea" ? 1.25 : 2.0; });
  const auto price = jail.compile("def price(item, count): return rate(item) * count");
  std::cout << price.call<double>({.cpu = 1s}, "tea", 4).value() << '\n';

  jail.write_file("/tmp/order.json", R"({"item": "milk", "count": 3})");
  std::cout << jail.run("import json; print(price(**json.load(open('order.json'))))").output;
}
