// The marking loop. It reads every word of cells and of the native stack, whatever ASan thinks.
#include "interp/heap/tracer.h"
#include "interp/heap/account.h"

namespace stockade::py {
namespace {

constexpr ptrdiff_t kWordsPerPoll = 16 * 1024;
// A long cell is scanned in pieces, so that its children do not all wait on the stack at once.
constexpr ptrdiff_t kPieceWords = 64;
// Cells are prefetched this many turns before they are scanned.
constexpr size_t kLookahead = 8;

Tracer::Words words_of(const void* begin, const void* end) {
  return {static_cast<const uintptr_t*>(__builtin_align_up(begin, sizeof(uintptr_t))),
          static_cast<const uintptr_t*>(__builtin_align_down(end, sizeof(uintptr_t)))};
}

Tracer::Words words_of(const Slab& slab, size_t index) {
  const auto* begin = reinterpret_cast<const uintptr_t*>(slab.cell(index));
  return {begin, begin + slab.cell_size / sizeof(uintptr_t)};
}

}  // namespace

Tracer::Tracer(SlabSpace& space, HeapClient& client, Stack& stack)
    : space_(space),
      table_(space.table()),
      client_(client),
      stack_(stack),
      words_until_poll_(kWordsPerPoll) {
  for (Slab& slab : space.slabs()) {
    if (!slab.is_collected()) continue;
    slab.flagged = slab.taken;
    slab.queued_after = 0;
  }
}

[[gnu::always_inline]] inline Tracer::Words* Tracer::push(Slab& slab, size_t index, Words* top) {
  if (contents_of(slab) == Contents::Frame) [[unlikely]]
    client_.prune_frame(slab.cell(index));
  if (top != stack_.entries + Stack::kCapacity) [[likely]] {
    *top++ = words_of(slab, index);
  } else if (slab.queued_after == 0) {
    // The first in the queue names itself.
    slab.queued_after =
        static_cast<uint32_t>((queued_ != nullptr ? queued_ : &slab) - table_.slabs);
    queued_ = &slab;
  }
  return top;
}

[[gnu::always_inline]] inline Tracer::Words* Tracer::reach(const SlabTable& table,
                                                           uintptr_t address, Words* top) {
  if (!table.covers(address)) return top;
  Slab& slab = table.at(address);
  if (!slab.is_collected()) [[unlikely]]
    return top;
  size_t index = slab.index_of(address);
  uint64_t& unreached = slab.flagged.word(index);
  if ((unreached & CellBits::mask(index)) == 0) return top;
  unreached ^= CellBits::mask(index);
  return contents_of(slab) == Contents::Data ? top : push(slab, index, top);
}

[[clang::no_sanitize("address")]] void Tracer::drain(Words* top) {
  const SlabTable table = table_;
  Words* const bottom = stack_.entries;
  ptrdiff_t words_until_poll = words_until_poll_;
  Words coming[kLookahead];
  size_t added = 0;
  size_t scanned = 0;
  while (true) {
    while (top != bottom && added - scanned < kLookahead) {
      Words words = top[-1];
      if (words.end - words.begin > kPieceWords) [[unlikely]] {
        top[-1].begin = words.end = words.begin + kPieceWords;
      } else {
        --top;
      }
      __builtin_prefetch(words.begin);
      coming[added++ % kLookahead] = words;
    }
    if (added == scanned) break;
    Words words = coming[scanned++ % kLookahead];
    for (const uintptr_t* word = words.begin; word < words.end; ++word) {
      if (*word % 4 == 0) top = reach(table, *word, top);
    }
    words_until_poll -= words.end - words.begin;
    if (words_until_poll < 0) [[unlikely]] {
      words_until_poll = kWordsPerPoll;
      if (polling_) client_.poll_limits();
    }
  }
  words_until_poll_ = words_until_poll;
}

void Tracer::rescan_queued_slabs() {
  while (queued_ != nullptr) {
    Slab& slab = *queued_;
    Slab* before = &table_.slabs[slab.queued_after];
    queued_ = before != &slab ? before : nullptr;
    slab.queued_after = 0;
    Words* top = stack_.entries;
    slab.taken.for_each_set([&](size_t index) {
      if (!slab.flagged.test(index)) *top++ = words_of(slab, index);
    });
    drain(top);
  }
}

void Tracer::mark_range(const void* begin, const void* end) {
  stack_.entries[0] = words_of(begin, end);
  drain(stack_.entries + 1);
  rescan_queued_slabs();
}

// Small scanned cells are mostly objects. A pointer to one is far likelier to mean that object than
// the end of its neighbour, whose death a program can observe.
bool Tracer::may_be_end_of_cell(uintptr_t address) const {
  if (address % Heap::kGranule != 0 || !table_.covers(address - 1)) return false;
  const Slab& before = table_.at(address - 1);
  if (!before.is_collected()) return false;
  if (contents_of(before) == Contents::Data || before.cell_size > Heap::kLargestQuick) return true;
  if (!table_.covers(address)) return true;
  const Slab& here = table_.at(address);
  return !here.is_collected() || !here.taken.test(here.index_of(address));
}

[[clang::no_sanitize("address")]] void Tracer::mark_native_stack(const void* top,
                                                                 const void* base) {
  Words words = words_of(top, base);
  for (const uintptr_t* word = words.begin; word < words.end; ++word) {
    Words* pushed = reach(table_, *word, stack_.entries);
    if (may_be_end_of_cell(*word)) pushed = reach(table_, *word - 1, pushed);
    if (pushed != stack_.entries) drain(pushed);
  }
  rescan_queued_slabs();
}

void Tracer::for_each_used_account(void (*visit)(Marker&, Account&)) {
  for (const Slab& slab : space_.slabs()) {
    if (!slab.is_collected() || slab.payer == nullptr) continue;
    uint64_t reached = 0;
    for (size_t i = 0; i < CellBits::kWords; ++i)
      reached |= slab.taken.words[i] & ~slab.flagged.words[i];
    if (reached != 0) visit(*this, *static_cast<Account*>(slab.payer));
  }
}

void for_each_cell_of_unreached_holders(Marker& marker, CellVisitor visit) {
  for (const Slab& slab : static_cast<Tracer&>(marker).space().slabs()) {
    if (!slab.is_collected() || contents_of(slab) == Contents::Data) continue;
    Jail* holder = static_cast<Account*>(slab.payer)->holder;
    if (holder == nullptr || marker.is_marked(holder)) continue;
    slab.taken.for_each_set([&](size_t index) {
      if (!slab.flagged.test(index)) visit(holder, {slab.cell(index), slab.cell_size});
    });
  }
}

bool Tracer::is_marked(const void* address) const {
  if (!table_.covers(address_of(address))) return true;
  const Slab& slab = table_.at(address_of(address));
  if (!slab.is_collected()) return slab.use != SlabUse::None;
  size_t index = slab.index_of(address_of(address));
  return slab.taken.test(index) && !slab.flagged.test(index);
}

}  // namespace stockade::py
