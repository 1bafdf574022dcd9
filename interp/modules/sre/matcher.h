// Matcher: runs a Program over one text, any number of times. It lives on the native stack, and
// allocates only when a match has more groups or open choices than fit there.
#pragma once

#include "interp/modules/sre/program.h"
#include "interp/objects/text/chars.h"

namespace stockade::py::sre {

inline constexpr size_t kUnset = SIZE_MAX;

// The part of the text that a group matched. Both ends are kUnset if it did not.
struct Extent {
  size_t start;
  size_t end;

  bool is_set() const { return start != kUnset; }
};

enum class Goal : uint8_t { Search, Match, FullMatch };

// Where the next attempt starts. An empty match is not found twice in one place.
struct Cursor {
  size_t position;
  bool must_advance = false;
};

class Matcher {
 public:
  // Nothing beyond `text` is seen. What lies before the cursor is seen by anchors and look-behinds.
  Matcher(Vm& vm, const Program& program, const Chars& text);
  Matcher(const Matcher&) = delete;

  // On success, moves the cursor past the match.
  bool find(Goal goal, Cursor& cursor);

  // These describe the last match. Group 0 is the whole of it.
  Extent group(size_t number) const {
    CHECK(number <= program_.group_count);
    return number == 0 ? whole_ : marked(2 * (number - 1));
  }
  size_t last_closed_group() const { return last_closed_; }

 private:
  template <class Char>
  class Engine;

  // What to do when everything after some point has failed.
  struct Frame {
    enum class Action : uint32_t {
      Resume,       // at node `index` and `position`
      ShortenRun,   // that ends at `position`, and may end no sooner than `extra`
      LengthenRun,  // that ends at `position`, and may end no later than `extra`
      TurnAgain,    // a LazyLoop
      Nothing,      // holds the position at which a region was entered
      RestoreMark,  // register `index` was `position`, and last_closed_ was `extra`
      RestoreLoop,  // registers `index` and the next were `position` and `extra`
    };

    Action action;
    uint32_t index;
    size_t position;
    size_t extra;
  };
  static constexpr size_t kLocalRegisters = 48;
  static constexpr size_t kLocalFrames = 96;

  Extent marked(size_t slot) const {
    Extent extent{registers_[slot], registers_[slot + 1]};
    return extent.end == kUnset || extent.start > extent.end ? Extent{kUnset, kUnset} : extent;
  }
  // Gives the new top of the stack, which is full.
  [[gnu::cold]] Frame* grow_stack();

  Vm& vm_;
  const Program& program_;
  Chars text_;
  Extent whole_{};
  size_t last_closed_ = 0;
  size_t* registers_ = local_registers_;
  Frame* stack_ = local_frames_;
  Frame* stack_end_ = local_frames_ + kLocalFrames;
  size_t local_registers_[kLocalRegisters];
  Frame local_frames_[kLocalFrames];
};

}  // namespace stockade::py::sre
