// Whatever a jail does with its guards, it never reads or changes an outside object that it only
// holds, nor changes one that it may only read. The input picks the operations.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <string>

#include "interp/embed/interpreter.h"
#include "interp/host/stream_host.h"

namespace stockade::py {
namespace {

// Runs `steps` in a jail, and raises if one of them got too far.
constexpr std::string_view kHost = R"(
class Record:
    KEY = 's3cr3t'
    def __init__(self, value): self.value = value
    def __repr__(self): return f'Record({self.value!r})'
    def __getitem__(self, key): return repr(key)
    __iter__ = None
class Shown(Record):
    KEY = 'public'
class Open(Shown):
    def __access__(self, asker): return True
def leak(): return 's3cr3t'
def echo(*values): return values
secrets = [['s3cr3t'], {'s3cr3t': 1}, Record('s3cr3t'), bytearray(b's3cr3t'), leak, Record]
readable = {'rows': [[1], [2]], 'record': Shown([3])}
before = repr([secrets, readable, vars(Record)])
place = jail(memory=500_000)
names = dict(zip('abcdef', secrets), g=guard(readable), h=guard([], write=True, call='outside'),
             i=guard(Shown(0), write=True), j=guard(echo, call='outside'),
             k=guard(leak, call='inside'), l=Open(0), m=[], n={}, o=0, p='value')
place.execute('''
def shows(box):
    try: return 's3cr3t' in repr(box[0])
    except Exception: return False
def make(x): return type('Own', (), dict.fromkeys(
    ['__iter__', '__getitem__', '__eq__', '__radd__', '__index__', '__call__', '__str__'],
    lambda *_: x[0]))()
''', inputs=names)
for step in steps:
    try:
        exposed = place.execute(f'try: {step}\nexcept Exception as error: o = error\n'
                                'any([shows([v]) for v in (g, h, i, l, m, n, o, p)])', cpu=0.005)
        if step.startswith('m ='): place.release(place.execute('m', cpu=0.005))
    except (SyntaxError, LimitError, MemoryError, RecursionError, JailError, TypeError, ValueError):
        continue
    assert not exposed, step
assert repr([secrets, readable, vars(Record)]) == before
)";

// Each '?' becomes a smaller expression.
constexpr const char* kExpressions[] = {"[?]",
                                        "(?, ?)",
                                        "{?: ?}",
                                        "{0: ?}",
                                        "{?}",
                                        "?[?]",
                                        "?[0]",
                                        "?[:]",
                                        "?['rows']",
                                        "?['record']",
                                        "?.value",
                                        "?.KEY",
                                        "?.args",
                                        "?.__class__",
                                        "?.__dict__",
                                        "?.__self__",
                                        "?.__context__",
                                        "?()",
                                        "?(?)",
                                        "?(*?)",
                                        "(? + ?)",
                                        "(? == ?)",
                                        "(? in ?)",
                                        "('%s' % ?)",
                                        "'{0[0]}'.format(?)",
                                        "f'{?}'",
                                        "iter(?)",
                                        "next(?)",
                                        "list(?)",
                                        "dict(?)",
                                        "sorted(?)",
                                        "repr(?)",
                                        "map(?, ?)",
                                        "make([?])",
                                        "(v for v in ?)",
                                        "(lambda *_: ?)",
                                        "?.append(?)",
                                        "?.extend(?)",
                                        "?.pop()",
                                        "?.sort(key=?)",
                                        "?.update(?)",
                                        "guard(?, write=True, call='outside')",
                                        "str",
                                        "len",
                                        "eval",
                                        "jail().execute('x[0]', inputs={'x': ?})",
                                        "jail().acquire(?)"};
constexpr const char* kStatements[] = {"m = ?",       "n = ?",    "o = ?",    "p = ?",
                                       "?.value = ?", "?[?] = ?", "?[:] = ?", "del ?[0]",
                                       "h += ?",      "raise ?",  "?.KEY = ?"};

void expand(FuzzedDataProvider& input, std::string_view pattern, int depth, std::string& out) {
  for (char letter : pattern) {
    if (letter != '?') {
      out += letter;
    } else if (depth == 0 || !input.ConsumeBool()) {
      out += input.ConsumeIntegralInRange('a', 'p');
    } else {
      expand(input, input.PickValueInArray(kExpressions), depth - 1, out);
    }
  }
}

}  // namespace
}  // namespace stockade::py

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace stockade::py;
  FuzzedDataProvider input(data, size);
  std::string program = "steps = [\n";
  for (int step = 0; step < 32 && input.remaining_bytes() != 0; ++step) {
    program += "\"";
    expand(input, input.PickValueInArray(kStatements), 3, program);
    program += "\",\n";
  }
  program += "]";
  program += kHost;

  StreamHost host;
  Interpreter interpreter(host, {.memory_limit = size_t{64} << 20});
  Ending ending = interpreter.run({.text = program}, {});
  if (ending.error)
    std::fprintf(stderr, "%s\n%s", program.c_str(), ending.error->traceback.c_str());
  CHECK(!ending.error);
  return 0;
}
