// csv.reader
#include "interp/modules/csv/dialect.h"
#include "interp/objects/containers/support.h"
#include "interp/objects/numbers/parse.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py::csv {
namespace {

// Makes one record out of one or more lines.
class RecordParser {
 public:
  RecordParser(Vm& vm, const Dialect& dialect)
      : vm_(vm),
        dialect_(dialect),
        quote_(dialect.quoting != Quoting::None ? dialect.quote : Dialect::kAbsent),
        limit_(field_limit(vm)),
        fields_(make<List>(vm)) {}

  // Whether the record is complete.
  Result<bool> add_line(const Chars& line) {
    for (size_t at = 0; at < line.length;) {
      vm_.poll();
      size_t end = end_of_ordinary(line, at);
      if (end != at) TRY(add_ordinary(line.slice(at, end)));
      if (end != line.length) TRY(step(line[end]));
      at = end + 1;
    }
    TRY(step(kEndOfLine));
    return state_ == State::BeforeRecord;
  }

  List* record() const { return fields_; }

  // What is left when the lines run out, or the empty Value.
  Result<Value> unfinished_record() {
    if (length() == 0 && state_ != State::Quoted) return Value();
    if (dialect_.strict) return raise(vm_, error_type, "unexpected end of data");
    TRY(end_field(State::BeforeRecord));
    return fields_;
  }

 private:
  enum class State : uint8_t {
    BeforeRecord,
    BeforeField,
    Bare,
    BareEscape,
    AfterEscapedNewline,
    Quoted,
    QuotedEscape,
    AfterQuote,
    AfterRecord,
  };
  static constexpr char32_t kEndOfLine = Dialect::kAbsent - 1;

  static bool is_newline(char32_t c) { return c == '\n' || c == '\r'; }
  size_t length() const { return whole_.length + pieces_.size(); }

  // Passes over the characters that would only be added to the field.
  size_t end_of_ordinary(const Chars& line, size_t at) const {
    char32_t escape = dialect_.escape;
    if (state_ == State::Quoted)
      return skip_while(vm_, line, at,
                        [escape, quote = quote_](char32_t c) { return c != quote && c != escape; });
    bool is_bare =
        state_ == State::Bare || (state_ < State::Bare && line[at] != quote_ && line[at] != ' ');
    if (!is_bare) return at;
    return skip_while(vm_, line, at, [escape, delimiter = dialect_.delimiter](char32_t c) {
      return c != delimiter && c != escape && !is_newline(c);
    });
  }

  Status add_ordinary(const Chars& text) {
    if (state_ < State::Bare) start_bare_field();
    TRY(check_room(text.length));
    if (length() == 0) {
      whole_ = text;
    } else {
      spill(std::exchange(whole_, {}));
      spill(text);
    }
    return {};
  }

  Status add(char32_t c, State next) {
    TRY(check_room(1));
    spill(std::exchange(whole_, {}));
    pieces_.push(vm_, c);
    state_ = next;
    return {};
  }

  void spill(const Chars& text) {
    for (size_t i = 0; i < text.length; vm_.poll_at(i++)) pieces_.push(vm_, text[i]);
  }

  Status check_room(size_t more) const {
    if (static_cast<int64_t>(length() + more) <= limit_) return {};
    return raise(vm_, error_type, "field larger than field limit ({})", limit_);
  }

  void start_bare_field() {
    is_number_ = dialect_.quoting == Quoting::NonNumeric;
    state_ = State::Bare;
  }

  Status end_field(State next) {
    Value field =
        make_str(vm_, pieces_.empty() ? std::exchange(whole_, {}) : Chars(pieces_.view()));
    pieces_.truncate(0);
    if (std::exchange(is_number_, false)) field = TRY(float_from_text(vm_, field));
    fields_->append(vm_, field);
    state_ = next;
    return {};
  }

  Status go(State next) {
    state_ = next;
    return {};
  }

  Status step(char32_t c) {
    bool ends_record = is_newline(c) || c == kEndOfLine;
    State after_record = c == kEndOfLine ? State::BeforeRecord : State::AfterRecord;
    switch (state_) {
      case State::BeforeRecord:
        if (ends_record) return go(after_record);
        [[fallthrough]];
      case State::BeforeField:
        if (ends_record) return end_field(after_record);
        if (c == quote_) return go(State::Quoted);
        if (c == dialect_.escape) return go(State::BareEscape);
        if (c == ' ' && dialect_.skip_initial_space) return go(State::BeforeField);
        if (c == dialect_.delimiter) return end_field(State::BeforeField);
        start_bare_field();
        return add(c, State::Bare);
      case State::BareEscape:
        return add(c == kEndOfLine ? '\n' : c,
                   is_newline(c) ? State::AfterEscapedNewline : State::Bare);
      case State::AfterEscapedNewline:
        if (c == kEndOfLine) return {};
        [[fallthrough]];
      case State::Bare:
        if (ends_record) return end_field(after_record);
        if (c == dialect_.escape) return go(State::BareEscape);
        return c == dialect_.delimiter ? end_field(State::BeforeField) : add(c, state_);
      case State::Quoted:
        if (c == kEndOfLine) return {};
        if (c == dialect_.escape) return go(State::QuotedEscape);
        if (c == quote_) return go(dialect_.double_quote ? State::AfterQuote : State::Bare);
        return add(c, State::Quoted);
      case State::QuotedEscape:
        return add(c == kEndOfLine ? '\n' : c, State::Quoted);
      case State::AfterQuote:
        if (c == quote_) return add(c, State::Quoted);
        if (c == dialect_.delimiter) return end_field(State::BeforeField);
        if (ends_record) return end_field(after_record);
        if (!dialect_.strict) return add(c, State::Bare);
        return raise(vm_, error_type, "'{}' expected after '{}'",
                     Str::from_char(vm_, dialect_.delimiter), Str::from_char(vm_, quote_));
      case State::AfterRecord:
        if (ends_record) return go(after_record);
        return raise(vm_, error_type,
                     "new-line character seen in unquoted field - do you need to open the file in "
                     "universal-newline mode?");
    }
    return {};
  }

  Vm& vm_;
  const Dialect& dialect_;
  const char32_t quote_;
  const int64_t limit_;
  List* fields_;
  State state_ = State::BeforeRecord;
  bool is_number_ = false;
  // The field so far is in one of these: borrowed, while it is one stretch of one line.
  Chars whole_;
  Vector<char32_t> pieces_;
};

struct Reader : Object {
  static Type klass;

  Dialect* dialect;
  Value lines;
  size_t line_count;
};

Result<Value> reader_next(Vm& vm, Reader& self) {
  RecordParser parser(vm, *self.dialect);
  while (Value line = TRY(next(vm, self.lines))) {
    if (!is<Str>(line)) {
      return raise(
          vm, error_type,
          "iterator should return strings, not {} (the file should be opened in text mode)",
          type_of(line));
    }
    ++self.line_count;
    if (TRY(parser.add_line(*as<Str>(line)))) return parser.record();
  }
  return parser.unfinished_record();
}

Result<Reader*> make_reader(Vm& vm, Args args) {
  auto* self = make<Reader>(vm);
  self->dialect = TRY(Dialect::after_first(vm, "reader", args));
  self->lines = TRY(get_iterator(vm, args[0]));
  return self;
}

constexpr Member kMembers[] = {field<&Reader::dialect>("dialect"),
                               field<&Reader::line_count>("line_num")};

Type Reader::klass{{
    .name = "_csv.reader",
    .layout = layout_of<Reader>(),
    .members = kMembers,
    .next = next_of<Reader, reader_next>,
    .doc = "An iterator over the records in lines of CSV.",
}};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, "Reader", Reader::klass);
  return {};
}

constexpr Member kFunctions[] = {function<make_reader>("reader")};
const NativeModule kModule{"_csv", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py::csv
