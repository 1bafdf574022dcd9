// stockade limit: a program of your own, with the limits that you name and nothing else changed.
#include "cli/native.h"

namespace stockade::cli {

int limit_command(const Arguments& arguments) {
  CLI::App app("Runs your own program under the limits that you name. It is not confined.",
               "stockade limit");
  NativeOptions options;
  options.job.is_confined = false;
  add_common_options_without_defaults(app, options);
  app.get_option("--files")->description("The size of each file that it writes");
  return run_native(app, arguments, options);
}

}  // namespace stockade::cli
