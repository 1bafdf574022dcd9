// One entry of a traceback: its place, its line of source, and the carets under it.
#include <fcntl.h>

#include "interp/host/host.h"
#include "interp/library/library.h"
#include "interp/modules/ast/heap_workspace.h"
#include "interp/modules/tracebacks/rendering.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/native.h"
#include "interp/objects/text/codecs/codecs.h"
#include "interp/syntax/encoding.h"
#include "interp/syntax/parser.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

struct KnownSources {
  Dict* by_filename;
};

// The characters of a filename follow, so whatever holds that keeps the source alive.
struct NamedSource {
  Str* source;
  Str* filename;
};

struct NamedSources {
  WeakVector<NamedSource*> all;
};

void forget_unused_sources(Vm& vm, Marker& marker) {
  if (auto* named = vm.existing_root_state<NamedSources>()) {
    named->all.remove_if([&](NamedSource* entry) { return !marker.is_marked(entry); });
  }
}

const CollectionHook kHook(CollectionHook::Stage::AfterFinalizers, forget_unused_sources);

Str* named_source(Vm& vm, Str* filename) {
  auto* named = vm.existing_root_state<NamedSources>();
  if (named == nullptr || vm.is_nested()) return nullptr;
  for (size_t i = named->all.size(); i-- > 0;) {
    vm.poll_at(i);
    if (named->all[i]->filename->equals(*filename)) return named->all[i]->source;
  }
  return nullptr;
}

std::string_view read_file(Vm& vm, std::string_view path) {
  int64_t fd = vm.host->open(path, O_RDONLY, 0);
  if (fd < 0) return {};
  struct Closer {
    Host& host;
    int fd;
    ~Closer() { host.close(fd); }
  } file{*vm.host, static_cast<int>(fd)};
  FileStatus status;
  if (vm.host->fstat(file.fd, status) < 0 || status.size <= 0) return {};
  Span<uint8_t> bytes = allocate_array<uint8_t>(vm, status.size);
  size_t filled = 0;
  for (int64_t got = 1; got > 0 && filled < bytes.size(); filled += got > 0 ? got : 0) {
    vm.poll();
    got = vm.host->read(file.fd, bytes.from(filled));
  }
  return {reinterpret_cast<const char*>(bytes.data()), filled};
}

// The file's text in UTF-8, or nothing.
std::string_view decoded(Vm& vm, std::string_view bytes, bool may_run_python) {
  HeapWorkspace workspace(vm, ""_s);
  SourceEncoding encoding = find_encoding(workspace, bytes);
  if (encoding.declared.empty() || encoding.declared == "utf-8" || !may_run_python)
    return encoding.body;
  Result<Str*> text =
      decode(vm, Bytes::of(vm, encoding.body)->bytes(), Str::from(vm, encoding.declared));
  if (!text.failed()) return text.take()->printable_utf8(vm);
  take_raised(vm);
  return {};
}

std::string_view source_of(Vm& vm, Str* filename, bool may_run_python) {
  Dict* known = vm.state<KnownSources>().by_filename;
  if (Value source = known != nullptr ? known->get_name(vm, filename) : Value()) {
    return is<Str>(source) ? as<Str>(source)->printable_utf8(vm)
                           : decoded(vm, as<Bytes>(source)->text(), may_run_python);
  }
  if (Str* source = named_source(vm, filename)) return source->printable_utf8(vm);
  std::string_view path = filename->printable_utf8(vm);
  if (path.starts_with('<') && path.ends_with('>')) return {};
  std::string_view library = library_source(path);
  return decoded(vm, library.data() != nullptr ? library : read_file(vm, path), may_run_python);
}

std::string_view line_in(Vm& vm, std::string_view source, uint32_t line) {
  for (size_t start = 0, at = 0; at <= source.size() && line != 0; ++at) {
    vm.poll_at(at);
    if (at < source.size() && source[at] != '\n' && source[at] != '\r') continue;
    if (--line == 0) return source.substr(start, at - start);
    if (source.substr(at).starts_with("\r\n")) ++at;
    start = at + 1;
  }
  return {};
}

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f'; }

// Byte offsets of the part of an expression that gets '^', where the rest gets '~'.
struct Focus {
  size_t start = 0;
  size_t end = 0;
};

Focus operator_in(std::string_view text, size_t after_left, size_t before_right) {
  size_t at = after_left;
  while (at + 1 < before_right && (is_blank(text[at]) || text[at] == ')')) ++at;
  return {at, at + 1 < before_right && !is_blank(text[at + 1]) ? at + 2 : at + 1};
}

Focus focus_in(Vm& vm, std::string_view text) {
  // The program has been warned about this source once already.
  class Quiet final : public Workspace {
   public:
    explicit Quiet(Vm& vm) : inner_(vm, ""_s) {}
    void* allocate(size_t bytes) override { return inner_.allocate(bytes); }
    void poll() override { inner_.poll(); }
    void check_stack() override { inner_.check_stack(); }
    bool warn(Warning, std::string_view, SourceRange) override { return true; }

   private:
    HeapWorkspace inner_;
  } workspace(vm);
  try {
    const ast::Expr& root =
        *parse(workspace, text, {.mode = ParseMode::Eval})->as<ast::Expression>().body;
    if (const auto* binary = root.try_as<ast::BinOp>()) {
      return operator_in(text, binary->left->range.end_column, binary->right->range.column);
    }
    if (const auto* subscript = root.try_as<ast::Subscript>()) {
      return {text.find('[', subscript->value->range.end_column), root.range.end_column};
    }
  } catch (const SyntaxError&) {
    return {};
  } catch (const CompilationRaised&) {
    take_raised(vm);
  }
  return {};
}

void add_carets(Vm& vm, StrBuilder& out, Str* margin, std::string_view line, size_t indent,
                const PositionImage& at) {
  if (at.line == 0 || at.column == PositionImage::kUnknown ||
      at.end_column == PositionImage::kUnknown)
    return;
  size_t start = at.column;
  size_t end = at.line == at.end_line ? at.end_column : line.find_last_not_of(" \t\f") + 1;
  if (start < indent || start > end || end > line.size()) return;
  Focus focus = at.line == at.end_line ? focus_in(vm, line.substr(start, end - start)) : Focus{};
  if (focus.end == 0 && end - start == line.size() - indent) return;

  out.add(margin);
  out.add("    ");
  for (size_t i = indent; i < end; ++i) {
    if ((line[i] & 0xC0) == 0x80) continue;  // not the first byte of a character
    bool is_focus = focus.end == 0 || (i - start >= focus.start && i - start < focus.end);
    out.add(i < start ? U' ' : is_focus ? U'^' : U'~');
  }
  out.add(U'\n');
}

}  // namespace

void remember_source(Vm& vm, Str* filename, Value source) {
  Dict*& known = vm.state<KnownSources>().by_filename;
  if (known == nullptr) known = make<Dict>(vm);
  known->set_name(vm, filename, source);
}

Str* name_source(Vm& vm, Str* ascii_name, Str* source) {
  std::string_view name = ascii_name->raw();
  auto* entry = static_cast<NamedSource*>(
      vm.heap.allocate(sizeof(NamedSource) + name.size(), Contents::Pointers));
  copy_bytes(vm, entry + 1, name.data(), name.size());
  entry->source = source;
  entry->filename =
      Str::over(vm, Str::klass,
                Chars({reinterpret_cast<const uint8_t*>(entry + 1), name.size()}, kAsciiCeiling));
  vm.root_state<NamedSources>().all.push(vm, entry);
  return entry->filename;
}

void add_traceback_entry(Vm& vm, StrBuilder& out, Str* margin, Traceback& entry,
                         bool may_run_python) {
  const Code& code = code_of_frame(*entry.frame);
  uint32_t number = line_of(entry);
  out.add(message(vm, "{}  File \"{}\", line {}, in {}\n", margin, code.filename,
                  static_cast<int32_t>(number), code.name));
  std::string_view line = line_in(vm, source_of(vm, code.filename, may_run_python), number);
  if (line.empty()) return;
  size_t indent = 0;
  while (indent < line.size() && is_blank(line[indent])) ++indent;
  out.add(message(vm, "{}    {}\n", margin, line.substr(indent)));
  if (entry.instruction() < code.image->positions.size) {
    add_carets(vm, out, margin, line, indent, code.image->positions[entry.instruction()]);
  }
}

}  // namespace stockade::py
