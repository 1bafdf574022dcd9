// Program: a pattern in the form that the matcher runs.
//
// Invariant: every node, register and word of code that a node names exists, the last node is
// Match, and each Leave is reached only through its Enter. translate() builds these from the
// nesting of the code and copies no offset out of it, so they hold even for code that a program has
// forged.
#pragma once

#include "interp/modules/sre/units.h"
#include "interp/objects/text/str.h"

namespace stockade::py::sre {

// Unless it says otherwise, a node that succeeds goes on to the one after it.
enum class Op : uint8_t {
  Fail,
  Match,
  Text,       // `least` Literal instructions in a row, from `word`
  Unit,       // the one at `word`, whose characters are `set`
  Run,        // that unit, from `least` to `most` times, longest first
  LazyRun,    // shortest first
  At,         // the Anchor `word`
  Mark,       // stores the position in `slot`
  Jump,       // to `target`
  Choice,     // an alternative; `target` is the next Choice, or 0
  StartLoop,  // resets its registers, and jumps to the Loop at `target`
  Loop,       // `target` is the body; `slot` counts turns, and the next has the last one's start
  LazyLoop,
  Enter,  // a region that is never backtracked into, `least` characters back; `slot` finds its
          // frame
  EnterNegated,  // if the region fails, goes to `target`
  LeaveAtomic,
  LeaveAssertion,
  LeaveNegated,
  Reference,  // to the group whose first mark is `slot`; `word` is the Opcode
  IfGroup,    // jumps to `target` unless that group has matched
};

// What may come next in the text if matching is to go on from some node.
struct Lookahead {
  CharSet characters;
  bool end;
};

struct Node {
  Op op;
  // A Run that need never give a character back: on any text, and on one-byte text.
  bool possessive;
  bool possessive_if_narrow;
  int16_t stopper;  // the only mapped character that ends a Run, or -1
  uint32_t target;
  uint32_t slot;
  uint32_t word;
  uint32_t least;
  uint32_t most;
  CharSet set;
  Lookahead after;  // of the next node, for a Run or a Choice; of the body, for a Loop
};

struct Program {
  Words code;
  Vector<Node, Contents::Data> nodes;
  uint32_t group_count;     // not counting the whole match
  uint32_t register_count;  // the first are two marks for each group
  uint32_t least_length;
  bool has_references;

  // Where a search need not try.
  Lookahead start;
  int start_character;      // the only mapped one in `start`, or -1
  Str* prefix;              // of every match, or null
  bool anchored;            // matches only at the beginning
  const Node* leading_run;  // if a match fails, so do all that start within this Run; or null
};

// Raises RuntimeError unless `code`, which the program keeps, is well formed.
Status translate(Vm& vm, Words code, uint32_t group_count, Program& program);
// Fills in what only makes matching faster.
void optimize(Vm& vm, Program& program);

}  // namespace stockade::py::sre
