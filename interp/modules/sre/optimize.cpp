// Works out which characters can come next at each point of a program, so that the matcher can pass
// over alternatives, lengths and starting points that are bound to fail.
#include "interp/modules/sre/program.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py::sre {
namespace {

constexpr Lookahead kAnything{{{~0ULL, ~0ULL, ~0ULL, ~0ULL}, true}, true};

// Follows every path from a node as far as its first character. It gives up, and allows anything,
// after a fixed number of steps, which keeps optimizing linear and ends cycles.
class Explorer {
 public:
  static Lookahead from(const Program& program, size_t node, size_t steps) {
    Explorer explorer(program, steps);
    return explorer.explore(node, 0) ? explorer.found_ : kAnything;
  }

 private:
  static constexpr size_t kDeepest = 32;

  Explorer(const Program& program, size_t steps) : program_(program), steps_left_(steps) {}

  bool explore(size_t at, size_t depth) {
    while (steps_left_ != 0 && depth < kDeepest) {
      --steps_left_;
      const Node& node = program_.nodes[at++];
      switch (node.op) {
        case Op::Fail:
          return true;
        case Op::Text:
        case Op::Unit:
          found_.characters.add(node.set);
          return true;
        case Op::Run:
        case Op::LazyRun:
          found_.characters.add(node.set);
          if (node.least != 0) return true;
          break;
        case Op::At:
          if (is_at_end(Anchor{node.word})) return true;
          break;
        case Op::Mark:
          break;
        case Op::Jump:
          at = node.target;
          break;
        case Op::StartLoop:
          if (program_.nodes[node.target].least == 0) at = node.target;
          break;
        case Op::Choice:
        case Op::Loop:
        case Op::LazyLoop:
        case Op::IfGroup:
          if (node.target == 0) break;
          if (!explore(at, depth + 1)) return false;
          at = node.target;
          break;
        case Op::Enter:
        case Op::EnterNegated:
          if (program_.nodes[node.target - 1].op != Op::LeaveAtomic) at = node.target;
          break;
        default:
          return false;  // a region commits to its first match, whatever follows
      }
    }
    return false;
  }

  bool is_at_end(Anchor anchor) {
    if (anchor == Anchor::End || anchor == Anchor::EndLine) {
      found_.characters.add('\n');
    } else if (anchor != Anchor::EndString) {
      return false;
    }
    found_.end = true;
    return true;
  }

  const Program& program_;
  size_t steps_left_;
  Lookahead found_{};
};

void make_possessive_if_harmless(Node& run) {
  const CharSet& next = run.after.characters;
  run.possessive_if_narrow =
      run.possessive || run.least == run.most || !run.set.shares_mapped(next);
  if (run.least == run.most || !(run.set.has_wide && next.has_wide))
    run.possessive = run.possessive_if_narrow;
}

Str* prefix_of(Vm& vm, const Program& program, const Node& text) {
  StrBuilder prefix(vm);
  for (size_t i = 0; i < text.least; ++i) {
    char32_t c = program.code[text.word + 2 * i + 1];
    if (c > unicode::kLargest) return nullptr;
    prefix.add(c);
  }
  return prefix.finish();
}

void plan_search(Vm& vm, Program& program) {
  constexpr size_t kSteps = 1U << 14;
  constexpr size_t kShortestPrefix = 3;
  program.start = Explorer::from(program, 0, kSteps);
  program.start_character = program.start.end ? -1 : program.start.characters.sole_mapped(true);

  const Node* first = program.nodes.data();
  for (; first->op == Op::Mark; ++first) vm.poll();
  if (first->op == Op::At) {
    Anchor anchor{first->word};
    program.anchored = anchor == Anchor::Beginning || anchor == Anchor::BeginningString;
  } else if (first->op == Op::Text && first->least >= kShortestPrefix) {
    program.prefix = prefix_of(vm, program, *first);
  } else if (first->op == Op::Run && first->most == kUnbounded && !program.has_references) {
    program.leading_run = first;
  }
}

}  // namespace

void optimize(Vm& vm, Program& program) {
  constexpr size_t kSteps = 96;
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    vm.poll();
    Node& node = program.nodes[at];
    if (node.op == Op::Loop) node.after = Explorer::from(program, node.target, kSteps);
    if (node.op == Op::Run || node.op == Op::LazyRun || node.op == Op::Choice)
      node.after = Explorer::from(program, at + 1, kSteps);
    if (node.op == Op::Run) make_possessive_if_harmless(node);
  }
  plan_search(vm, program);
}

}  // namespace stockade::py::sre
