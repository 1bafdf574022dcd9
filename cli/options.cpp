// CLI11 parses the options. Where they end is decided here, as the rest belongs to the program.
#include "cli/options.h"

#include "cli/report.h"
#include "cli/units.h"

namespace stockade::cli {
namespace {

template <class T>
void add_limit(CLI::App& app, const std::string& names, T& limit,
               T (*parse)(std::string_view, std::string_view), const std::string& help) {
  const auto store = [&limit, parse, names](const CLI::results_t& values) {
    std::string shown = names;
    if (const size_t comma = shown.find(','); comma != std::string::npos) shown[comma] = '/';
    limit = parse(shown, values.back());
    return true;
  };
  app.add_option(names, store, help)->type_name(std::is_integral_v<T> ? "SIZE" : "SECONDS");
}

// Whether `argument` is an option whose value is the next argument.
bool takes_next(const CLI::App& app, const std::string& argument) {
  const auto takes_value = [&](const std::string& name) {
    const CLI::Option* option = app.get_option_no_throw(name);
    if (option == nullptr) {
      throw std::invalid_argument("unknown option '" + name + "'; see '" + app.get_name() +
                                  " --help'");
    }
    return option->get_items_expected_max() > 0;
  };
  if (argument.starts_with("--")) {
    const size_t equals = argument.find('=');
    if (equals == argument.size() - 1) throw std::invalid_argument(argument + " needs a value");
    return takes_value(argument.substr(0, equals)) && equals == std::string::npos;
  }
  for (size_t i = 1; i < argument.size(); ++i) {
    if (takes_value({'-', argument[i]})) return i + 1 == argument.size();
  }
  return false;
}

}  // namespace

void add_common_options(CLI::App& app, CommonOptions& options) {
  app.option_defaults()->take_last();
  sandbox::Limits& limits = options.limits;
  add_limit(app, "--memory,--heapsize", limits.memory_bytes, parse_size, "Memory (256M)");
  add_limit(app, "--cpu", limits.cpu, parse_duration, "CPU time (10)");
  add_limit(app, "--time,--timeout", limits.time, parse_duration, "Real time (60)");
  add_limit(app, "--output", limits.output_bytes, parse_size, "Standard output and error (64M)");
  add_limit(app, "--files", options.file_bytes, parse_size, "What is written to files (64M)");
  add_repeated(app, "--env", options.environment, "Set a variable; there are no others")
      ->type_name("NAME=VALUE")
      ->each([](const std::string& setting) {
        if (setting.starts_with('=') || !setting.contains('=')) {
          throw std::invalid_argument("--env: '" + setting + "' is not NAME=VALUE");
        }
      });
  app.add_option("--report", options.report, "Write how the run ended, as JSON")->type_name("FILE");
  app.add_flag("--stats", options.stats, "Say how the run ended, on standard error");
}

CLI::Option* add_repeated(CLI::App& app, const std::string& names, std::vector<std::string>& values,
                          const std::string& help) {
  const auto store = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  return app.add_option(names, store, help)->take_all();
}

std::optional<Arguments> parse_options(
    CLI::App& app, const Arguments& arguments,
    const std::function<bool(std::string_view)>& begins_program) {
  auto end = arguments.begin();
  while (end != arguments.end() && end->starts_with('-') && *end != "--" && !begins_program(*end)) {
    if (takes_next(app, *end) && ++end == arguments.end()) {
      throw std::invalid_argument(arguments.back() + " needs a value");
    }
    ++end;
  }
  try {
    app.parse(Arguments(std::reverse_iterator(end), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    std::fputs(app.help().c_str(), stdout);
    return std::nullopt;
  }
  if (end != arguments.end() && *end == "--") ++end;
  return Arguments(end, arguments.end());
}

int reporting_failure(const CLI::App& app, const std::function<int()>& command) {
  try {
    return command();
  } catch (const std::exception& error) {
    const CLI::results_t& paths = app.get_option("--report")->results();
    if (!paths.empty()) write_file("--report", paths.back(), json_report_of_failure(error.what()));
    throw;
  }
}

}  // namespace stockade::cli
