// A backtracking matcher that does not recurse. One stack holds both the choices that are still
// open and the old values of the registers, so failing is popping, and an attempt that fails leaves
// every register as it found it.
//
// Invariant: the position is never beyond the end of the text.
#include "interp/modules/sre/matcher.h"

#include "interp/objects/text/search.h"

namespace stockade::py::sre {

template <class Char>
class Matcher::Engine {
 public:
  Engine(Matcher& matcher, const Char* text)
      : matcher_(matcher),
        vm_(matcher.vm_),
        program_(matcher.program_),
        nodes_(program_.nodes.data()),
        registers_(matcher.registers_),
        text_(text),
        end_(matcher.text_.length),
        top_(matcher.stack_) {}

  [[gnu::always_inline]] bool find(Goal goal, Cursor cursor) {
    if (cursor.position > end_ || end_ - cursor.position < program_.least_length) return false;
    bool searches = goal == Goal::Search && !program_.anchored;
    size_t last_start = searches ? end_ - program_.least_length : cursor.position;
    refused_end_ = cursor.must_advance ? cursor.position : kUnset;
    least_end_ = goal == Goal::FullMatch ? end_ : 0;
    for (size_t start = cursor.position; start <= last_start; ++start) {
      if (searches) start = next_start(start);
      if (start > last_start) break;
      if (attempt(start)) {
        matcher_.whole_ = {start, at_};
        return true;
      }
      if (searches && program_.leading_run != nullptr)
        start = end_of_run(*program_.leading_run, start, end_);
    }
    return false;
  }

 private:
  using Action = Frame::Action;
  static constexpr bool kNarrow = sizeof(Char) == 1;

  [[gnu::always_inline]] size_t next_start(size_t from) const {
    if (program_.prefix != nullptr) {
      size_t found = find_first(vm_, matcher_.text_.from(from), *program_.prefix);
      return found == kNotFound ? kUnset : from + found;
    }
    if (kNarrow && program_.start_character >= 0)
      return find_byte(program_.start_character, from, end_);
    const CharSet& wanted = program_.start.characters;
    return skip(from, end_, [&](Char c) { return !wanted.may_have(c); });
  }

  // Calls `scan` on a window at a time, until it stops short of the end of one.
  template <class Scan>
  [[gnu::always_inline]] size_t scan_windows(size_t at, size_t limit, Scan scan) const {
    while (true) {
      size_t stop = limit - at > kPollWindow ? at + kPollWindow : limit;
      at = scan(at, stop);
      if (at < stop || at == limit) [[likely]]
        return at;
      vm_.poll();
    }
  }

  template <class Test>
  [[gnu::always_inline]] size_t skip(size_t from, size_t limit, Test test) const {
    return scan_windows(from, limit, [&](size_t at, size_t stop) {
      while (at < stop && test(text_[at])) ++at;
      return at;
    });
  }

  [[gnu::always_inline]] size_t find_byte(int byte, size_t from, size_t limit) const {
    return scan_windows(from, limit, [&](size_t at, size_t stop) {
      const void* found = __builtin_memchr(text_ + at, byte, stop - at);
      return found != nullptr ? static_cast<size_t>(static_cast<const Char*>(found) - text_) : stop;
    });
  }

  [[gnu::always_inline]] bool accepts(const Node& unit, char32_t c) const {
    if (c < CharSet::kMapped) return unit.set.has_mapped(c);
    if (!unit.set.has_wide) return false;
    vm_.poll();
    return unit_matches(vm_, program_.code.from(unit.word), c);
  }

  [[gnu::always_inline]] bool allows(const Lookahead& lookahead, size_t at) const {
    return at == end_ ? lookahead.end : lookahead.characters.may_have(text_[at]);
  }

  [[gnu::always_inline]] size_t end_of_run(const Node& run, size_t from, size_t limit) const {
    if (kNarrow && run.stopper >= 0) return find_byte(run.stopper, from, limit);
    return skip(from, limit, [&](Char c) { return accepts(run, c); });
  }

  // Where a run from here must end at the latest.
  size_t limit_for(uint32_t most) const {
    return most == kUnbounded || most > end_ - at_ ? end_ : at_ + most;
  }

  [[gnu::always_inline]] void push(Action action, uint32_t index, size_t position,
                                   size_t extra = 0) {
    if (top_ == matcher_.stack_end_) [[unlikely]]
      top_ = matcher_.grow_stack();
    *top_++ = {action, index, position, extra};
  }
  uint32_t index_of(const Node& node) const { return static_cast<uint32_t>(&node - nodes_); }

  [[gnu::always_inline]] bool attempt(size_t start) {
    at_ = start;
    next_ = nodes_;
    while (true) {
      vm_.poll();
      const Node& node = *next_++;
      if (node.op == Op::Match && at_ != refused_end_ && at_ >= least_end_) return true;
      if (!step(node) && !backtrack()) return false;
    }
  }

  [[gnu::always_inline]] bool step(const Node& node) {
    switch (node.op) {
      case Op::Fail:
      case Op::Match:
        return false;
      case Op::Text:
        return match_text(node);
      case Op::Unit:
        return at_ < end_ && accepts(node, text_[at_++]);
      case Op::Run:
        return match_run(node);
      case Op::LazyRun:
        return match_lazy_run(node);
      case Op::At:
        return is_at(Anchor{node.word});
      case Op::Mark:
        mark(node.slot);
        return true;
      case Op::Jump:
        next_ = nodes_ + node.target;
        return true;
      case Op::Choice:
        return choose(node);
      case Op::StartLoop:
        set_loop(node, 0, kUnset);
        next_ = nodes_ + node.target;
        return true;
      case Op::Loop:
      case Op::LazyLoop:
        decide_turn(node);
        return true;
      case Op::Enter:
      case Op::EnterNegated:
        return enter(node);
      case Op::LeaveAtomic:
        commit(node);
        return true;
      case Op::LeaveAssertion:
        at_ = commit(node);
        return true;
      case Op::LeaveNegated:
        commit(node);
        return false;
      case Op::Reference:
        return match_reference(node);
      case Op::IfGroup:
        if (!matcher_.marked(node.slot).is_set()) next_ = nodes_ + node.target;
        return true;
    }
    __builtin_unreachable();
  }

  // Takes up the latest open choice; false if there is none.
  [[gnu::always_inline]] bool backtrack() {
    while (top_ != matcher_.stack_) {
      vm_.poll();
      Frame frame = *--top_;
      at_ = frame.position;
      switch (frame.action) {
        case Action::Resume:
          next_ = nodes_ + frame.index;
          return true;
        case Action::ShortenRun:
          --at_;
          if (settle_run(nodes_[frame.index], frame.extra)) return true;
          break;
        case Action::LengthenRun:
          if (accepts(nodes_[frame.index], text_[at_++]) &&
              settle_lazy_run(nodes_[frame.index], frame.extra))
            return true;
          break;
        case Action::TurnAgain:
          turn(nodes_[frame.index], at_);
          return true;
        case Action::Nothing:
          break;
        case Action::RestoreMark:
          registers_[frame.index] = frame.position;
          matcher_.last_closed_ = frame.extra;
          break;
        case Action::RestoreLoop:
          registers_[frame.index] = frame.position;
          registers_[frame.index + 1] = frame.extra;
          break;
      }
    }
    return false;
  }

  [[gnu::always_inline]] bool match_text(const Node& node) {
    if (end_ - at_ < node.least) return false;
    const uint32_t* literals = program_.code.data() + node.word;
    for (size_t i = 0; i < node.least; ++i) {
      if (text_[at_ + i] != literals[2 * i + 1]) return false;
    }
    at_ += node.least;
    return true;
  }

  [[gnu::always_inline]] bool match_run(const Node& run) {
    size_t shortest = at_ + run.least;
    at_ = end_of_run(run, at_, limit_for(run.most));
    if (at_ < shortest) return false;
    return (kNarrow ? run.possessive_if_narrow : run.possessive) || settle_run(run, shortest);
  }

  // Gives characters back until what follows has a chance.
  [[gnu::always_inline]] bool settle_run(const Node& run, size_t shortest) {
    for (; !allows(run.after, at_); --at_) {
      if (at_ == shortest) return false;
      vm_.poll_at(at_);
    }
    if (at_ > shortest) push(Action::ShortenRun, index_of(run), at_, shortest);
    next_ = &run + 1;
    return true;
  }

  [[gnu::always_inline]] bool match_lazy_run(const Node& run) {
    size_t shortest = at_ + run.least;
    size_t longest = limit_for(run.most);
    if (shortest > longest) return false;
    if (run.least != 0) at_ = end_of_run(run, at_, shortest);
    return at_ == shortest && settle_lazy_run(run, longest);
  }

  // Takes characters until what follows has a chance.
  [[gnu::always_inline]] bool settle_lazy_run(const Node& run, size_t longest) {
    at_ = skip(at_, longest,
               [&](Char c) { return !run.after.characters.may_have(c) && accepts(run, c); });
    if (!allows(run.after, at_)) return false;
    if (at_ < longest) push(Action::LengthenRun, index_of(run), at_, longest);
    next_ = &run + 1;
    return true;
  }

  [[gnu::always_inline]] void mark(uint32_t slot) {
    push(Action::RestoreMark, slot, registers_[slot], matcher_.last_closed_);
    registers_[slot] = at_;
    if (slot % 2 == 1) matcher_.last_closed_ = slot / 2 + 1;
  }

  const Node* next_choice(const Node& choice) const {
    return choice.target != 0 ? nodes_ + choice.target : nullptr;
  }
  [[gnu::always_inline]] const Node* first_hopeful(const Node* choice) const {
    for (; choice != nullptr && !allows(choice->after, at_); choice = next_choice(*choice))
      vm_.poll();
    return choice;
  }
  [[gnu::always_inline]] bool choose(const Node& first) {
    const Node* chosen = first_hopeful(&first);
    if (chosen == nullptr) return false;
    if (const Node* other = first_hopeful(next_choice(*chosen)))
      push(Action::Resume, index_of(*other), at_);
    next_ = chosen + 1;
    return true;
  }

  [[gnu::always_inline]] void set_loop(const Node& loop, size_t turns, size_t turn_start) {
    push(Action::RestoreLoop, loop.slot, registers_[loop.slot], registers_[loop.slot + 1]);
    registers_[loop.slot] = turns;
    registers_[loop.slot + 1] = turn_start;
  }
  [[gnu::always_inline]] void turn(const Node& loop, size_t turn_start) {
    set_loop(loop, registers_[loop.slot] + 1, turn_start);
    next_ = nodes_ + loop.target;
  }
  // An optional turn that matched nothing is the last.
  [[gnu::always_inline]] void decide_turn(const Node& loop) {
    size_t turns = registers_[loop.slot];
    if (turns < loop.least) return turn(loop, kUnset);
    if ((turns >= loop.most && loop.most != kUnbounded) || at_ == registers_[loop.slot + 1]) return;
    if (loop.op == Op::LazyLoop) return push(Action::TurnAgain, index_of(loop), at_);
    if (!allows(loop.after, at_)) return;
    push(Action::Resume, index_of(loop) + 1, at_);
    turn(loop, at_);
  }

  [[gnu::always_inline]] bool enter(const Node& region) {
    registers_[region.slot] = static_cast<size_t>(top_ - matcher_.stack_);
    push(region.op == Op::Enter ? Action::Nothing : Action::Resume, region.target, at_);
    if (at_ < region.least) return false;
    at_ -= region.least;
    return true;
  }
  // Forgets the choices made since a region was entered, and gives the position at which it was.
  [[gnu::always_inline]] size_t commit(const Node& leave) {
    Frame* kept = matcher_.stack_ + registers_[leave.slot];
    CHECK(kept < top_);
    size_t entered_at = kept->position;
    for (const Frame* frame = kept; frame != top_; ++frame) {
      vm_.poll();
      if (frame->action >= Action::RestoreMark) *kept++ = *frame;
    }
    top_ = kept;
    return entered_at;
  }

  [[gnu::always_inline]] bool match_reference(const Node& node) {
    Extent group = matcher_.marked(node.slot);
    if (!group.is_set() || group.end - group.start > end_ - at_) return false;
    auto fold = [opcode = Opcode{node.word}](char32_t c) {
      if (opcode == Opcode::GroupRef) return c;
      return opcode == Opcode::GroupRefUnicodeIgnore ? unicode::simple_lower(c)
                                                     : unicode::ascii_lower(c);
    };
    for (size_t from = group.start; from < group.end; ++from) {
      vm_.poll_at(from);
      if (fold(text_[from]) != fold(text_[at_++])) return false;
    }
    return true;
  }

  template <bool (*kIsWord)(char32_t)>
  [[gnu::always_inline]] bool is_boundary(bool wanted) const {
    if (end_ == 0) return false;
    return ((at_ > 0 && kIsWord(text_[at_ - 1])) != (at_ < end_ && kIsWord(text_[at_]))) == wanted;
  }

  [[gnu::always_inline]] bool is_at(Anchor anchor) const {
    switch (anchor) {
      case Anchor::Beginning:
      case Anchor::BeginningString:
        return at_ == 0;
      case Anchor::BeginningLine:
        return at_ == 0 || text_[at_ - 1] == '\n';
      case Anchor::End:
        return at_ == end_ || (at_ + 1 == end_ && text_[at_] == '\n');
      case Anchor::EndLine:
        return at_ == end_ || text_[at_] == '\n';
      case Anchor::EndString:
        return at_ == end_;
      case Anchor::Boundary:
      case Anchor::LocaleBoundary:
        return is_boundary<is_ascii_word>(true);
      case Anchor::NonBoundary:
      case Anchor::LocaleNonBoundary:
        return is_boundary<is_ascii_word>(false);
      case Anchor::UnicodeBoundary:
        return is_boundary<is_unicode_word>(true);
      case Anchor::UnicodeNonBoundary:
        return is_boundary<is_unicode_word>(false);
    }
    return false;
  }

  Matcher& matcher_;
  Vm& vm_;
  const Program& program_;
  const Node* const nodes_;
  size_t* const registers_;
  const Char* const text_;
  const size_t end_;
  size_t refused_end_ = kUnset;
  size_t least_end_ = 0;
  Frame* top_;
  const Node* next_ = nullptr;
  size_t at_ = 0;
};

Matcher::Matcher(Vm& vm, const Program& program, const Chars& text)
    : vm_(vm), program_(program), text_(text) {
  if (program.register_count > kLocalRegisters)
    registers_ = allocate_array<size_t>(vm, program.register_count).data();
}

bool Matcher::find(Goal goal, Cursor& cursor) {
  in_windows(vm_, program_.register_count, [&](size_t begin, size_t end) {
    __builtin_memset(registers_ + begin, 0xFF, (end - begin) * sizeof(size_t));
  });
  last_closed_ = 0;
  bool found = text_.visit(
      [&]<class Char>(const Char* text) { return Engine<Char>(*this, text).find(goal, cursor); });
  if (found) cursor = {whole_.end, whole_.start == whole_.end};
  return found;
}

Matcher::Frame* Matcher::grow_stack() {
  auto used = static_cast<size_t>(stack_end_ - stack_);
  Span<std::byte> block = grow_block(vm_, stack_, used, used + 1, sizeof(Frame), Contents::Data);
  stack_ = reinterpret_cast<Frame*>(block.data());
  stack_end_ = stack_ + block.size() / sizeof(Frame);
  return stack_ + used;
}

}  // namespace stockade::py::sre
