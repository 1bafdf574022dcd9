// Decodes source, runs the parser and the compiler, and turns what they throw into exceptions.
#include "interp/modules/ast/compilation.h"

#include "interp/compiler/compiler.h"
#include "interp/modules/ast/conversion.h"
#include "interp/modules/ast/flags.h"
#include "interp/modules/ast/heap_workspace.h"
#include "interp/objects/native.h"
#include "interp/objects/numbers/int_text.h"
#include "interp/objects/text/codecs/codecs.h"
#include "interp/syntax/characters.h"
#include "interp/syntax/encoding.h"
#include "interp/syntax/validate.h"
#include "interp/vm/compile.h"

namespace stockade::py {
namespace {

// A file must be all of its encoding. In a buffer, only names and strings are checked.
enum class Origin : uint8_t { File, Buffer };

class Compilation {
 public:
  Compilation(Vm& vm, const CompileRequest& request)
      : vm_(vm), request_(request), workspace_(vm, request.filename) {}

  Result<Value> from_text(Value source, Origin origin) {
    return catching([&]() -> Result<Value> {
      text_ = TRY(is<Str>(source) ? as<Str>(source)->utf8(vm_)
                                  : decode_source(TRY(get_buffer(vm_, source)).text(), origin));
      if (origin == Origin::Buffer && count_before(text_.size(), '\0') != 0) {
        return raise(vm_, exc::ValueError, "source code string cannot contain null bytes");
      }
      while (request_.skips_indentation && (text_.starts_with(' ') || text_.starts_with('\t'))) {
        vm_.poll_at(text_.size());
        text_.remove_prefix(1);
      }
      ast::Mod* tree = parse(workspace_, text_, parse_options());
      return has(kOnlyTree) ? tree_to_objects(vm_, *tree) : generate(*tree);
    });
  }

  Result<Value> from_tree(Value root) {
    return catching([&]() -> Result<Value> {
      const ast::Kind kind = request_.mode == ParseMode::Exec     ? ast::Kind::Module
                             : request_.mode == ParseMode::Single ? ast::Kind::Interactive
                                                                  : ast::Kind::Expression;
      ast::Mod* tree = TRY(tree_from_objects(vm_, workspace_, root, kind));
      validate(workspace_, *tree);
      return generate(*tree);
    });
  }

 private:
  bool has(uint32_t flag) const { return (request_.flags & flag) != 0; }

  Result<Value> catching(auto work) {
    try {
      return work();
    } catch (const SyntaxError& error) {
      return raise_syntax_error(error);
    } catch (const InvalidTree& invalid) {
      return raise(vm_, invalid.kind == InvalidTree::Kind::Type ? exc::TypeError : exc::ValueError,
                   "{}", invalid.message);
    } catch (const CompilationRaised&) {
      return Raised{};
    }
  }

  ParseOptions parse_options() const {
    return {.mode = request_.mode,
            .type_comments = has(kTypeComments),
            .dont_imply_dedent = has(kDontImplyDedent),
            .allow_incomplete_input = has(kAllowIncompleteInput),
            .barry_as_flufl = has(kCodeFutureBarry),
            .feature_version = request_.feature_version,
            .most_integer_digits = static_cast<uint32_t>(digit_limit(vm_))};
  }

  Result<Value> generate(const ast::Mod& tree) {
    ByteView draft = compile(workspace_, tree,
                             {.optimize = request_.optimize,
                              .future_flags = request_.flags & kAnyFuture,
                              .top_level_await = has(kAllowTopLevelAwait),
                              .return_last_expression = request_.returns_last_expression});
    Span<uint8_t> image = allocate_array<uint8_t>(vm_, draft.size());
    copy_bytes(vm_, image.data(), draft.data(), draft.size());
    return Code::of(vm_, root_code(image), request_.filename);
  }

  Result<std::string_view> decode_source(std::string_view bytes, Origin origin) {
    auto [has_bom, declared, body] = find_encoding(workspace_, bytes);
    if (declared.empty() || declared == "utf-8") {
      text_ = body;
      if (origin == Origin::File && declared.empty() && !has_bom) TRY(check_undeclared_utf8());
      return body;
    }
    if (has_bom)
      return raise_encoding_error(message(vm_, "encoding problem: {} with BOM", declared));
    ByteView encoded(reinterpret_cast<const uint8_t*>(body.data()), body.size());
    Result<Str*> decoded = decode(vm_, encoded, Str::from(vm_, declared));
    if (!decoded.failed()) return decoded.take()->utf8(vm_);
    if (!raised_is(vm_, exc::LookupError) && !raised_is(vm_, exc::ValueError)) return Raised{};
    return raise_encoding_error(TRY(str(vm_, take_raised(vm_))));
  }

  Status check_undeclared_utf8() {
    std::optional<characters::BadUtf8> bad = characters::find_bad_utf8(workspace_, text_);
    if (!bad) return {};
    TextBuffer byte(workspace_);
    byte.add_hex(static_cast<uint8_t>(text_[bad->offset]), 2);
    return raise(vm_, exc::SyntaxError,
                 "Non-UTF-8 code starting with '\\x{}' in file {} on line {}, but no encoding "
                 "declared; see https://peps.python.org/pep-0263/ for details",
                 byte.view(), request_.filename, count_before(bad->offset, '\n') + 1);
  }

  size_t count_before(size_t end, char wanted) {
    size_t count = 0;
    for (size_t i = 0; i < end; ++i) {
      vm_.poll_at(i);
      count += text_[i] == wanted ? 1 : 0;
    }
    return count;
  }

  Raised raise_encoding_error(Str* text) {
    Tuple* place = Tuple::of(vm_, {request_.filename, Value::small(0), Value::small(-1), kNone});
    return raise_with(vm_, exc::SyntaxError, {text, place});
  }

  // CPython quotes the compiler's errors only from files, and a name such as "<string>" is none.
  Value quoted_line(uint32_t line) {
    if (request_.filename->length() == 0 || request_.filename->at(0) == '<') return kNone;
    size_t start = 0;
    for (size_t i = 0; i < text_.size(); ++i) {
      vm_.poll_at(i);
      if (text_[i] != '\n' && text_[i] != '\r' && i + 1 != text_.size()) continue;
      const bool ends_text = text_[i] != '\n' && text_[i] != '\r';
      if (--line == 0) {
        return message(vm_, ends_text ? "{}" : "{}\n", text_.substr(start, i - start + ends_text));
      }
      if (text_.substr(i).starts_with("\r\n")) ++i;
      start = i + 1;
    }
    return kNone;
  }

  Raised raise_syntax_error(const SyntaxError& error) {
    auto number = [](uint32_t bits) { return Value::small(static_cast<int32_t>(bits)); };
    const auto& [kind, text, range, excerpt] = error;
    const bool from_parser = ast::present(excerpt.text);
    Tuple* place =
        Tuple::of(vm_, {request_.filename, number(range.line),
                        number(from_parser ? excerpt.offset : range.column + 1),
                        from_parser ? Str::from(vm_, excerpt.text) : quoted_line(range.line),
                        number(range.end_line),
                        number(from_parser ? excerpt.end_offset : range.end_column + 1)});
    Type& type = kind == SyntaxError::Kind::Tab           ? exc::TabError
                 : kind == SyntaxError::Kind::Indentation ? exc::IndentationError
                                                          : exc::SyntaxError;
    return raise_with(vm_, type, {Str::from(vm_, text), place});
  }

  Vm& vm_;
  const CompileRequest& request_;
  HeapWorkspace workspace_;
  std::string_view text_;  // the source in UTF-8, if there is any
};

}  // namespace

Result<Value> compile_text(Vm& vm, Value source, const CompileRequest& request) {
  return Compilation(vm, request).from_text(source, Origin::Buffer);
}

Result<Value> compile_tree(Vm& vm, Value root, const CompileRequest& request) {
  if ((request.flags & kOnlyTree) != 0) return root;
  return Compilation(vm, request).from_tree(root);
}

Result<Code*> compile_source(Vm& vm, Value source, Str* filename, SourceMode mode, uint32_t flags) {
  const CompileRequest request{.filename = filename,
                               .mode = mode == SourceMode::Eval     ? ParseMode::Eval
                                       : mode == SourceMode::Single ? ParseMode::Single
                                                                    : ParseMode::Exec,
                               .flags = flags & ~kOnlyTree,
                               .returns_last_expression = mode == SourceMode::ExecWithValue};
  return as<Code>(TRY(Compilation(vm, request).from_text(source, Origin::File)));
}

}  // namespace stockade::py
