#include "interp/modules/tracebacks/rendering.h"

#include "interp/host/host.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/module.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

constexpr int64_t kDefaultTracebackLimit = 1000;
constexpr size_t kRepeatsShown = 3;
constexpr size_t kWidestGroup = 15;
constexpr int kDeepestGroup = 10;

class Renderer {
 public:
  Renderer(Vm& vm, bool may_run_python)
      : vm_(vm), out_(vm), seen_(make<Dict>(vm)), may_run_python_(may_run_python) {}

  RenderedException render(Exception& exception) {
    add_chain(exception);
    return {&exception, last_message_, out_.finish()};
  }

 private:
  // The value, or `fallback` if getting it raised.
  template <class T>
  T or_else(Result<T> result, std::type_identity_t<T> fallback) {
    if (!result.failed()) return result.take();
    take_raised(vm_);
    return fallback;
  }

  Str* indent(int depth) {
    StrBuilder spaces(vm_);
    spaces.add_repeated(' ', 2 * static_cast<size_t>(depth));
    return spaces.finish();
  }
  Str* margin() { return depth_ == 0 ? ""_s : message(vm_, "{}| ", indent(depth_)); }

  template <class... Parts>
  void add_line(const char* pattern, const Parts&... parts) {
    out_.add(margin());
    out_.add(message(vm_, pattern, parts...));
    out_.add(U'\n');
  }

  bool is_new(Exception* exception) {
    size_t before = seen_->size();
    CHECK(!seen_->set(vm_, identity(vm_, exception), exception).failed());
    return seen_->size() != before;
  }

  void add_chain(Exception& last) {
    Vector<Exception*> chain;
    is_new(&last);
    for (Exception* link = &last; link != nullptr;) {
      vm_.poll();
      chain.push(vm_, link);
      bool hides_context =
          link->cause != nullptr || (link->flags & Exception::kSuppressContext) != 0;
      link = hides_context ? link->cause : link->context;
      if (link != nullptr && (!is_visible(*link) || !is_new(link))) break;
    }
    bool needed_closing = needs_closing_;
    while (true) {
      add_one(*chain.pop());
      if (chain.empty()) break;
      needs_closing_ = needed_closing;
      add_line("");
      add_line(chain.back()->cause != nullptr
                   ? "The above exception was the direct cause of the following exception:"
                   : "During handling of the above exception, another exception occurred:");
      add_line("");
    }
  }

  void add_one(Exception& exception) {
    if (!is_visible(exception)) return add_line("<an exception outside of the jail>");
    auto* group = try_as<ExceptionGroupObject>(exception);
    if (group == nullptr) return add_plain(exception, false);
    if (depth_ > kDeepestGroup) return add_line("... (max_group_depth is {})", kDeepestGroup);
    bool is_outermost = depth_ == 0;
    if (is_outermost) ++depth_;
    add_plain(exception, true);
    Str* own_message = last_message_;
    add_members(group->members->items());
    last_message_ = own_message;
    if (is_outermost) --depth_;
  }

  void add_members(Values members) {
    size_t shown = members.size() <= kWidestGroup ? members.size() : kWidestGroup + 1;
    needs_closing_ = false;
    for (size_t i = 0; i < shown; ++i) {
      bool is_last = i + 1 == shown;
      if (is_last) needs_closing_ = true;  // unless a nested group closes for us
      out_.add(message(vm_, "{}{}+---------------- {} ----------------\n", indent(depth_),
                       i == 0 ? "+-" : "  ",
                       i < kWidestGroup ? MessagePart(i + 1) : MessagePart("...")));
      ++depth_;
      if (i < kWidestGroup) {
        add_chain(*as<Exception>(members[i]));
      } else {
        size_t more = members.size() - kWidestGroup;
        add_line("and {} more exception{}", more, more > 1 ? "s" : "");
      }
      if (is_last && std::exchange(needs_closing_, false)) {
        out_.add(message(vm_, "{}+------------------------------------\n", indent(depth_)));
      }
      --depth_;
    }
  }

  void add_plain(Exception& exception, bool is_group) {
    add_traceback(exception.traceback, is_group);
    Value subject = exception;
    if (auto* error = try_as<SyntaxErrorObject>(exception);
        error != nullptr && error->line.is_small()) {
      add_syntax_location(*error);
      subject = error->text.value_or(kNone);
    }
    last_message_ = or_else(str(vm_, subject), "<exception str() failed>"_s);
    Str* suggestion = or_else(suggest_name(vm_, exception), nullptr);
    add_line("{}{}{}{}", type_name(exception.type()), last_message_->length() != 0 ? ": " : "",
             last_message_,
             suggestion != nullptr ? message(vm_, ". Did you mean: '{}'?", suggestion) : ""_s);
    add_notes(exception);
  }

  Str* type_name(Type& type) {
    Value module = or_else(find_attribute(vm_, type, "__module__"_s), Value());
    if (!module || !is<Str>(module)) return message(vm_, "<unknown>.{}", type.qualified_name);
    if (as<Str>(module)->equals("builtins") || as<Str>(module)->equals("__main__"))
      return type.qualified_name;
    return message(vm_, "{}.{}", as<Str>(module), type.qualified_name);
  }

  void add_notes(Exception& exception) {
    Value notes = or_else(find_attribute(vm_, exception, "__notes__"_s), Value());
    if (!notes) return;
    if (!type_of(notes).special(Special::GetItem) || is<Dict>(notes)) {
      return add_line("{}", or_else(repr(vm_, notes), "<__notes__ repr() failed>"_s));
    }
    for (Value note : or_else(to_tuple(vm_, notes), &empty_tuple)->items()) {
      Str* text = or_else(str(vm_, note), "<note str() failed>"_s);
      for (size_t start = 0, at = 0; at <= text->length(); ++at) {
        vm_.poll();
        if (at < text->length() && text->at(at) != '\n') continue;
        add_line("{}", text->substring(vm_, start, at));
        start = at + 1;
      }
    }
  }

  int64_t traceback_limit() {
    Value sys = vm_.jail->modules->get_name(vm_, "sys"_s);
    Value limit =
        sys && is<Module>(sys) ? as<Module>(sys)->dict->get_name(vm_, "tracebacklimit"_s) : Value();
    return limit && is_int(limit) ? or_else(to_index(vm_, limit, nullptr), 0)
                                  : kDefaultTracebackLimit;
  }

  void add_traceback(Traceback* first, bool is_group) {
    int64_t limit = first != nullptr ? traceback_limit() : 0;
    if (limit <= 0) return;
    out_.add(is_group && depth_ == 1 ? "  + "_s : margin());
    out_.add(is_group ? "Exception Group Traceback (most recent call last):\n"
                      : "Traceback (most recent call last):\n");
    int64_t count = 0;
    for (Traceback* entry = first; entry != nullptr; entry = entry->next) vm_.poll_at(count++);
    for (; count > limit; --count) first = first->next;

    size_t repeats = 0;
    for (Traceback* entry = first; entry != nullptr; entry = entry->next) {
      vm_.poll();
      if (!is_visible(*entry->frame)) continue;
      if (++repeats <= kRepeatsShown)
        add_traceback_entry(vm_, out_, margin(), *entry, may_run_python_);
      if (entry->next != nullptr && is_same_place(*entry, *entry->next)) continue;
      if (repeats > kRepeatsShown) {
        add_line("  [Previous line repeated {} more time{}]", repeats - kRepeatsShown,
                 repeats > kRepeatsShown + 1 ? "s" : "");
      }
      repeats = 0;
    }
  }

  static bool is_same_place(Traceback& a, Traceback& b) {
    const Code& first = code_of_frame(*a.frame);
    const Code& second = code_of_frame(*b.frame);
    return first.filename == second.filename && first.name == second.name &&
           line_of(a) == line_of(b);
  }

  void add_syntax_location(SyntaxErrorObject& error) {
    auto number = [](Value value, int64_t fallback) {
      return value.is_small() ? value.as_small() : fallback;
    };
    int64_t line = error.line.as_small();
    bool has_file = error.filename && !error.filename.is_none();
    add_line("  File \"{}\", line {}",
             has_file ? or_else(str(vm_, error.filename), "<unknown>"_s) : "<string>"_s, line);
    auto* text = error.source ? try_as<Str>(error.source) : nullptr;
    if (text == nullptr) return;
    auto length = static_cast<int64_t>(text->length());
    int64_t offset = number(error.offset, -1);
    int64_t end = number(error.end_line, line) > line ? length : number(error.end_offset, -1);
    if (&error.type() != &exc::SyntaxError) end = -1;
    if (end > length + 1) end = length + 1;
    int64_t carets = end > offset && offset > 0 ? end - offset : 1;

    int64_t start = 0;
    while (start < length &&
           (text->at(start) == ' ' || text->at(start) == '\t' || text->at(start) == '\f'))
      ++start;
    if (length > start && text->at(length - 1) == '\n') --length;
    int64_t column = offset - 1 < length ? offset - 1 : length;
    for (int64_t at = start; at < column; ++at) {
      if (text->at(at) == '\n') start = at + 1;
    }
    add_line("    {}", text->substring(vm_, start, length));
    if (column < start) return;
    StrBuilder marks(vm_);
    marks.add_repeated(' ', column - start);
    marks.add_repeated('^', carets);
    add_line("    {}", marks.finish());
  }

  Vm& vm_;
  StrBuilder out_;
  Dict* seen_;
  bool may_run_python_;
  Str* last_message_ = ""_s;
  int depth_ = 0;  // in exception groups
  bool needs_closing_ = false;
};

}  // namespace

RenderedException render_exception(Vm& vm, Exception& exception) {
  return Renderer(vm, true).render(exception);
}

Str* render_limit_error(Vm& vm, Exception& exception) {
  return Renderer(vm, false).render(exception).text;
}

const RenderedException* last_printed(Vm& vm, const Exception& exception) {
  const auto* last = vm.existing_state<RenderedException>();
  return last != nullptr && last->exception == &exception ? last : nullptr;
}

void print_exception(Vm& vm, Exception& exception, Value file) {
  RenderedException rendered = render_exception(vm, exception);
  vm.state<RenderedException>() = rendered;
  if (file && file.is_none()) return;
  if (file && !call_method(vm, file, "write"_s, {rendered.text}).failed()) {
    if (call_method(vm, file, "flush"_s).failed()) take_raised(vm);
    return;
  }
  vm.raised = nullptr;
  std::string_view text = rendered.text->printable_utf8(vm);
  for (int64_t written = 1; written > 0 && !text.empty();
       text.remove_prefix(written > 0 ? written : 0)) {
    written = vm.host->write(2, {reinterpret_cast<const uint8_t*>(text.data()), text.size()});
  }
}

}  // namespace stockade::py
