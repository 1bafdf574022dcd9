// CLI11 parses the options. Where they end is decided here, as the rest belongs to the program.
#include "cli/options.h"

#include <expected>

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

// How many of the arguments from `at` make up one option, or what is wrong with it.
std::expected<int, std::string> extent_of_option(const CLI::App& app, Arguments::const_iterator at,
                                                 Arguments::const_iterator end) {
  const std::string& argument = *at;
  const bool is_long = argument.starts_with("--");
  // Short options can be run together, and the first that takes a value takes the rest.
  for (size_t i = 1; i < argument.size(); ++i) {
    const size_t name_end = is_long ? std::min(argument.find('='), argument.size()) : i + 1;
    const std::string name = is_long ? argument.substr(0, name_end) : std::string{'-', argument[i]};
    const CLI::Option* option = app.get_option_no_throw(name);
    if (option == nullptr) {
      return std::unexpected("unknown option '" + name + "'; see '" + app.get_name() + " --help'");
    }
    if (option->get_items_expected_max() == 0) continue;
    const bool takes_next = name_end == argument.size();
    const bool has_value =
        takes_next ? at + 1 != end && !at[1].empty() : !is_long || name_end + 1 < argument.size();
    if (!has_value) return std::unexpected(name + " needs a value");
    return takes_next ? 2 : 1;
  }
  return 1;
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

void add_common_options_without_defaults(CLI::App& app, CommonOptions& options) {
  options.limits = {.memory_bytes = 0, .cpu = {}, .time = {}, .output_bytes = 0};
  options.file_bytes = 0;
  add_common_options(app, options);
  for (CLI::Option* option : app.get_options()) {
    const std::string help = option->get_description();
    option->description(help.substr(0, std::min(help.find(" ("), help.find(';'))));
  }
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
  std::expected<int, std::string> extent;
  while (end != arguments.end() && end->starts_with('-') && *end != "--" && !begins_program(*end)) {
    extent = extent_of_option(app, end, arguments.end());
    if (!extent) break;
    end += *extent;
  }
  // The options before a bad one still count, as --report may be among them.
  try {
    app.parse(Arguments(std::reverse_iterator(end), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    std::fputs(app.help().c_str(), stdout);
    return std::nullopt;
  }
  if (!extent) throw std::invalid_argument(extent.error());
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
