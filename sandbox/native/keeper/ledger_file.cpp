// The layout is in accounting/shared_ledger.h.
#include "sandbox/native/keeper/ledger_file.h"

#include <fcntl.h>

#include <memory>

#include "accounting/shared_ledger.h"

namespace stockade::sandbox {

LedgerFile::LedgerFile(std::string path, uint64_t limit) : path_(std::move(path)), limit_(limit) {
  const std::string what = "cannot write '" + path_ + "'";
  file_ = Descriptor(or_throw(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), what));
  const auto ledger = std::make_unique<SharedLedger>();
  ledger->initialize(limit);
  if (or_throw(write(file_.get(), ledger.get(), sizeof *ledger), what) != sizeof *ledger) {
    throw std::system_error(ENOSPC, std::generic_category(), what);
  }
}

LedgerFile::Figures LedgerFile::read() const {
  const auto copy = std::make_unique<SharedLedger>();
  if (pread(file_.get(), copy.get(), sizeof *copy, 0) != sizeof *copy) return {};
  return {.peak = limit_ == 0 ? copy->peak() : std::min(copy->peak(), limit_),
          .refusals = copy->refusals()};
}

}  // namespace stockade::sandbox
