// How a run ended: as JSON for --report, and in words for a person.
#pragma once

#include <string>
#include <string_view>

#include "sandbox/native/native_program.h"

namespace stockade::cli {

std::string json_report(const sandbox::Outcome& outcome);
// The report of a run that never began, whose status is null.
std::string json_report_of_failure(std::string_view reason);
std::string stats_line(const sandbox::Outcome& outcome, const sandbox::Limits& limits);
// In the format of the meta file of ioi/isolate.
std::string meta_report(const sandbox::NativeOutcome& outcome);
std::string meta_report_of_failure(std::string_view reason);

// Makes `text` the whole of the file that `option` named. Throws std::system_error.
void write_file(std::string_view option, const std::string& path, std::string_view text);
// Writes to standard error, harmlessly if that is a terminal. It gives up if nobody reads.
void tell_user(std::string_view text);

}  // namespace stockade::cli
