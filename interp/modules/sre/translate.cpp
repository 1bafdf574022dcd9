// Checks the code of a pattern and turns it into nodes, in one pass.
#include "interp/modules/sre/program.h"
#include "interp/objects/errors.h"

namespace stockade::py::sre {
namespace {

// Each method that takes `rest` consumes one construct from its front.
class Translator {
 public:
  Translator(Vm& vm, Program& program) : vm_(vm), program_(program) {}

  Status pattern(Words code) {
    Words body = TRY(without_last(code, Opcode::Success));
    if (body.size() > 3 && Opcode{body[0]} == Opcode::Info) program_.least_length = body[3];
    TRY(sequence(body));
    emit({.op = Op::Match});
    return {};
  }

 private:
  struct Repeat {
    uint32_t least;
    uint32_t most;
    Words body;
  };

  Raised invalid() { return raise(vm_, exc::RuntimeError, "invalid SRE code"); }

  Result<uint32_t> take(Words& rest) {
    if (rest.empty()) return invalid();
    uint32_t word = rest[0];
    rest = rest.from(1);
    return word;
  }

  // The words that a skip passes over. It counts itself, and `before` more.
  Result<Words> take_block(Words& rest, uint32_t before = 0) {
    size_t size = size_t{TRY(take(rest))} - 1 - before;
    if (size > rest.size()) return invalid();
    Words block = rest.first(size);
    rest = rest.from(size);
    return block;
  }

  Result<Words> without_last(Words block, Opcode last) {
    if (block.empty() || Opcode{block.back()} != last) return invalid();
    return block.first(block.size() - 1);
  }

  Result<Repeat> take_repeat(Words& rest) {
    Words block = TRY(take_block(rest));
    if (block.size() < 2 || block[0] > block[1]) return invalid();
    return Repeat{block[0], block[1], block.from(2)};
  }

  Result<uint32_t> take_group_slot(Words& rest) {
    uint32_t group = TRY(take(rest));
    if (group >= program_.group_count) return invalid();
    return 2 * group;
  }

  uint32_t here() const { return static_cast<uint32_t>(program_.nodes.size()); }
  uint32_t offset_of(Words part) const {
    return static_cast<uint32_t>(part.data() - program_.code.data());
  }
  uint32_t emit(const Node& node) {
    program_.nodes.push(vm_, node);
    return here() - 1;
  }
  void aim_here(uint32_t node) { program_.nodes[node].target = here(); }
  uint32_t new_registers(uint32_t count) { return (program_.register_count += count) - count; }

  Status sequence(Words rest) {
    TRY(sequence_until_jump(rest));
    return rest.empty() ? Status() : invalid();
  }

  Status sequence_until_jump(Words& rest) {
    ENTER_RECURSION(vm_, " while compiling a regular expression");
    while (!rest.empty() && Opcode{rest[0]} != Opcode::Jump) {
      vm_.poll();
      if (size_t size = measure_unit(vm_, rest); size == 0) {
        TRY(construct(rest));
      } else if (Opcode{rest[0]} == Opcode::Literal) {
        text(rest);
      } else {
        emit({.op = Op::Unit, .word = offset_of(rest), .set = CharSet::of_unit(vm_, rest)});
        rest = rest.from(size);
      }
    }
    return {};
  }

  void text(Words& rest) {
    // Short enough to compare between two polls.
    constexpr uint32_t kLongest = 1U << 16;
    Node node{.op = Op::Text, .word = offset_of(rest)};
    node.set.add(rest[1]);
    while (rest.size() >= 2 && Opcode{rest[0]} == Opcode::Literal && node.least < kLongest) {
      rest = rest.from(2);
      ++node.least;
    }
    emit(node);
  }

  Status construct(Words& rest) {
    switch (Opcode opcode{TRY(take(rest))}; opcode) {
      case Opcode::Failure:
        emit({.op = Op::Fail});
        return {};
      case Opcode::Info:
        TRY(take_block(rest));
        return {};
      case Opcode::At: {
        uint32_t anchor = TRY(take(rest));
        if (Anchor{anchor} > Anchor::UnicodeNonBoundary) return invalid();
        emit({.op = Op::At, .word = anchor});
        return {};
      }
      case Opcode::Mark: {
        uint32_t slot = TRY(take(rest));
        if (slot / 2 >= program_.group_count) return invalid();
        emit({.op = Op::Mark, .slot = slot});
        return {};
      }
      case Opcode::GroupRef:
      case Opcode::GroupRefIgnore:
      case Opcode::GroupRefLocaleIgnore:
      case Opcode::GroupRefUnicodeIgnore: {
        uint32_t slot = TRY(take_group_slot(rest));
        emit({.op = Op::Reference, .slot = slot, .word = static_cast<uint32_t>(opcode)});
        program_.has_references = true;
        return {};
      }
      case Opcode::GroupRefExists:
        return conditional(rest);
      case Opcode::Branch:
        return branch(rest);
      case Opcode::RepeatOne:
      case Opcode::MinRepeatOne:
      case Opcode::PossessiveRepeatOne:
        return run(rest, opcode);
      case Opcode::Repeat:
        return repeat(rest);
      case Opcode::PossessiveRepeat:
        return possessive_repeat(rest);
      case Opcode::AtomicGroup: {
        Words body = TRY(without_last(TRY(take_block(rest)), Opcode::Success));
        return region(Op::LeaveAtomic, 0, [&] { return sequence(body); });
      }
      case Opcode::Assert:
        return assertion(rest, Op::LeaveAssertion);
      case Opcode::AssertNot:
        return assertion(rest, Op::LeaveNegated);
      default:
        return invalid();
    }
  }

  Status conditional(Words& rest) {
    uint32_t test = emit({.op = Op::IfGroup, .slot = TRY(take_group_slot(rest))});
    program_.has_references = true;
    Words yes = TRY(take_block(rest, 1));
    TRY(sequence_until_jump(yes));
    if (yes.empty()) {
      aim_here(test);
      return {};
    }
    if (yes.size() != 2 || yes[1] - 1 > rest.size()) return invalid();
    uint32_t jump = emit({.op = Op::Jump});
    aim_here(test);
    TRY(sequence(rest.first(yes[1] - 1)));
    rest = rest.from(yes[1] - 1);
    aim_here(jump);
    return {};
  }

  Status branch(Words& rest) {
    Vector<uint32_t> jumps;
    uint32_t choice = 0;
    while (!rest.empty() && rest[0] != 0) {
      Words alternative = TRY(take_block(rest));
      if (!jumps.empty()) aim_here(choice);
      choice = emit({.op = Op::Choice});
      TRY(sequence_until_jump(alternative));
      if (alternative.size() != 2) return invalid();
      jumps.push(vm_, emit({.op = Op::Jump}));
    }
    TRY(take(rest));
    if (jumps.empty()) return invalid();
    for (uint32_t jump : jumps) {
      vm_.poll();
      aim_here(jump);
    }
    return {};
  }

  Status run(Words& rest, Opcode opcode) {
    Repeat repeat = TRY(take_repeat(rest));
    Words unit = TRY(without_last(repeat.body, Opcode::Success));
    if (unit.empty() || measure_unit(vm_, unit) != unit.size()) return invalid();
    CharSet set = CharSet::of_unit(vm_, unit);
    emit({.op = opcode == Opcode::MinRepeatOne ? Op::LazyRun : Op::Run,
          .possessive = opcode == Opcode::PossessiveRepeatOne,
          .stopper = static_cast<int16_t>(set.sole_mapped(false)),
          .word = offset_of(unit),
          .least = repeat.least,
          .most = repeat.most,
          .set = set});
    return {};
  }

  Status repeat(Words& rest) {
    Repeat repeat = TRY(take_repeat(rest));
    Opcode until{TRY(take(rest))};
    if (until != Opcode::MaxUntil && until != Opcode::MinUntil) return invalid();
    return loop(until == Opcode::MaxUntil ? Op::Loop : Op::LazyLoop, repeat,
                [&] { return sequence(repeat.body); });
  }

  // Each turn is atomic, and so is the whole.
  Status possessive_repeat(Words& rest) {
    Repeat repeat = TRY(take_repeat(rest));
    if (Opcode{TRY(take(rest))} != Opcode::Success) return invalid();
    auto turn = [&] { return region(Op::LeaveAtomic, 0, [&] { return sequence(repeat.body); }); };
    return region(Op::LeaveAtomic, 0, [&] { return loop(Op::Loop, repeat, turn); });
  }

  Status assertion(Words& rest, Op leave) {
    Words body = TRY(without_last(TRY(take_block(rest)), Opcode::Success));
    uint32_t back = TRY(take(body));
    return region(leave, back, [&] { return sequence(body); });
  }

  template <class Body>
  Status loop(Op op, const Repeat& repeat, Body body) {
    uint32_t slot = new_registers(2);
    uint32_t start = emit({.op = Op::StartLoop, .slot = slot});
    TRY(body());
    aim_here(start);
    emit({.op = op, .target = start + 1, .slot = slot, .least = repeat.least, .most = repeat.most});
    return {};
  }

  template <class Body>
  Status region(Op leave, uint32_t back, Body body) {
    uint32_t slot = new_registers(1);
    Op op = leave == Op::LeaveNegated ? Op::EnterNegated : Op::Enter;
    uint32_t enter = emit({.op = op, .slot = slot, .least = back});
    TRY(body());
    emit({.op = leave, .slot = slot});
    aim_here(enter);
    return {};
  }

  Vm& vm_;
  Program& program_;
};

}  // namespace

Status translate(Vm& vm, Words code, uint32_t group_count, Program& program) {
  // So that nodes and registers can be counted in 32 bits.
  if (code.size() > kMostGroups) throw OutOfMemory();
  program.code = code;
  program.group_count = group_count;
  program.register_count = 2 * group_count;
  return Translator(vm, program).pattern(code);
}

}  // namespace stockade::py::sre
