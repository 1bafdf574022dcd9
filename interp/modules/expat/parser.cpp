// `_expat`: making, configuring and feeding parsers. interp/lib/pyexpat.py adds the constants.
#include "interp/modules/expat/parser.h"

#include <algorithm>

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

constexpr int kDefaultTextLimit = 8192;
constexpr int64_t kPiece = 16 << 10;

// Expat's allocation functions take no context, so the call in progress on this thread gives it.
class ExpatCall {
 public:
  ExpatCall(Vm& vm, XmlDocument& document)
      : shield(vm), memory_(document.memory), outer_(current_) {
    current_ = this;
  }
  ExpatCall(const ExpatCall&) = delete;
  ~ExpatCall() { current_ = outer_; }

  static void* allocate(size_t size) { return current_->memory_.allocate(current_->shield, size); }
  static void* reallocate(void* block, size_t size) {
    return current_->memory_.reallocate(current_->shield, block, size);
  }
  static void release(void* block) { current_->memory_.release(block); }

  Shield shield;

 private:
  static inline thread_local ExpatCall* current_ = nullptr;
  ForeignMemory& memory_;
  ExpatCall* outer_;
};

constexpr XML_Memory_Handling_Suite kMemory = {ExpatCall::allocate, ExpatCall::reallocate,
                                               ExpatCall::release};

// Gives the result of `work`, a call to Expat that may allocate.
template <class Work>
auto with_memory(Vm& vm, XmlParser& parser, Work work) {
  ExpatCall call(vm, *parser.document);
  auto result = work();
  call.shield.rethrow();
  return result;
}

// Null for None.
Result<const char*> c_string(Vm& vm, OrNone<Str*> text) {
  if (!text.given) return static_cast<const char*>(nullptr);
  std::string_view utf8 = TRY(text.value->utf8(vm));
  if (utf8.contains('\0')) return raise(vm, exc::ValueError, "embedded null character");
  Span<char> copy = allocate_array<char>(vm, utf8.size() + 1);
  copy_bytes(vm, copy.data(), utf8.data(), utf8.size());
  return copy.data();
}

Value error_string(Vm& vm, int code) {
  const char* text = code >= 0 && code < 64 ? XML_ErrorString(XML_Error(code)) : nullptr;
  return text == nullptr ? kNone : Str::from(vm, text);
}

Raised raise_expat_error(Vm& vm, XmlParser& self, XML_Error code) {
  Value line = make_int(vm, int64_t(XML_GetCurrentLineNumber(self.expat)));
  Value column = make_int(vm, int64_t(XML_GetCurrentColumnNumber(self.expat)));
  Str* text = message(vm, "{}: line {}, column {}", XML_ErrorString(code), line.as_small(),
                      column.as_small());
  Value error = TRY(call(vm, expat_error, {text}));
  TRY(set_attribute(vm, error, "code"_s, Value::small(code)));
  TRY(set_attribute(vm, error, "lineno"_s, line));
  TRY(set_attribute(vm, error, "offset"_s, column));
  return raise(vm, as<Exception>(error));
}

// Whether the parser may be fed or changed now.
Status check_idle(Vm& vm, XmlParser& self) {
  if (self.shield != nullptr)
    return raise(vm, exc::RuntimeError, "the parser cannot do this from one of its own handlers");
  if (self.parent != nullptr && self.parent->entity_call != self.parent_entity_call) {
    return raise(vm, exc::RuntimeError,
                 "an entity's parser works only in the ExternalEntityRefHandler call that made it");
  }
  return {};
}

Status feed_piece(Vm& vm, XmlParser& self, std::string_view piece, bool is_final) {
  TRY(check_idle(vm, self));
  ExpatCall call(vm, *self.document);
  self.shield = &call.shield;
  XML_Status status = XML_Parse(self.expat, piece.data(), int(piece.size()), int(is_final));
  self.shield = nullptr;
  self.bytes_fed += int64_t(piece.size());
  bool has_raised = std::exchange(self.has_raised, false);
  call.shield.rethrow();
  if (has_raised) return Raised{};
  if (status == XML_STATUS_ERROR) return raise_expat_error(vm, self, XML_GetErrorCode(self.expat));
  return {};
}

Status feed(Vm& vm, XmlParser& self, std::string_view data, bool is_final) {
  do {
    vm.poll();
    // Expat scans an unfinished token again for each piece, so pieces grow with it.
    int64_t unfinished = self.bytes_fed - XML_GetCurrentByteIndex(self.expat);
    std::string_view piece = data.substr(0, std::clamp<int64_t>(unfinished, kPiece, 1 << 24));
    data.remove_prefix(piece.size());
    TRY(feed_piece(vm, self, piece, is_final && data.empty()));
  } while (!data.empty());
  return {};
}

Result<int> parse(Vm& vm, XmlParser& self, Value data, Optional<bool> is_final) {
  std::string_view bytes;
  if (Str* text = try_as<Str>(data)) {
    bytes = TRY(text->utf8(vm));
    TRY(check_idle(vm, self));
    with_memory(vm, self, [&] { return XML_SetEncoding(self.expat, "utf-8"); });
  } else {
    bytes = TRY(get_buffer(vm, data)).text();
  }
  TRY(feed(vm, self, bytes, is_final.value));
  TRY(self.flush_text(vm));
  return 1;
}

Result<int> parse_file(Vm& vm, XmlParser& self, Value file) {
  Value read = TRY(find_attribute(vm, file, "read"_s));
  if (!read) return raise(vm, exc::TypeError, "argument must have 'read' attribute");
  for (bool is_final = false; !is_final;) {
    Value data = TRY(call(vm, read, {Value::small(kPiece)}));
    if (!is<Bytes>(data) && !is<ByteArray>(data)) {
      return raise(vm, exc::TypeError, "read() did not return a bytes object (type={})",
                   type_of(data));
    }
    std::string_view bytes = TRY(get_buffer(vm, data)).text();
    is_final = bytes.empty();
    TRY(feed(vm, self, bytes, is_final));
  }
  TRY(self.flush_text(vm));
  return 1;
}

Result<XmlParser*> make_entity_parser(Vm& vm, XmlParser& self, OrNone<Str*> context,
                                      OrNone<Str*> encoding) {
  if (self.entity_call % 2 == 0) {
    return raise(vm, exc::RuntimeError,
                 "ExternalEntityParserCreate() works only in an ExternalEntityRefHandler");
  }
  const char* context_text = TRY(c_string(vm, context));
  const char* encoding_text = TRY(c_string(vm, encoding));
  auto* child = make<XmlParser>(vm);
  *child = self;
  child->owner = vm.jail_id;
  child->parent = &self;
  child->parent_entity_call = self.entity_call;
  child->entity_call = child->bytes_fed = 0;
  child->shield = nullptr;
  child->text.reset();
  child->expat = with_memory(vm, self, [&] {
    return XML_ExternalEntityParserCreate(self.expat, context_text, encoding_text);
  });
  if (child->expat == nullptr) return raise(vm, exc::ValueError, "invalid entity context");
  child->connect_guards();
  return child;
}

Status set_base(Vm& vm, XmlParser& self, Str& base) {
  TRY(check_idle(vm, self));
  const char* text = TRY(c_string(vm, {{&base, true}}));
  with_memory(vm, self, [&] { return XML_SetBase(self.expat, text); });
  return {};
}

Str* get_base(Vm& vm, XmlParser& self) {
  const char* base = XML_GetBase(self.expat);
  return base == nullptr ? nullptr : Str::from(vm, base);
}

Bytes* get_input_context(Vm& vm, XmlParser& self) {
  int offset = 0;
  int size = 0;
  const char* input = XML_GetInputContext(self.expat, &offset, &size);
  if (self.shield == nullptr || input == nullptr || offset < 0 || offset > size) return nullptr;
  return Bytes::of(vm, std::string_view(input, size).substr(offset));
}

int set_parameter_entity_parsing(Vm&, XmlParser& self, int mode) {
  return XML_SetParamEntityParsing(self.expat, XML_ParamEntityParsing(std::clamp(mode, 0, 2)));
}

Status use_foreign_dtd(Vm& vm, XmlParser& self, Optional<bool> uses) {
  XML_Error code = XML_UseForeignDTD(self.expat, XML_Bool(uses.value_or(true)));
  if (code != XML_ERROR_NONE) return raise_expat_error(vm, self, code);
  return {};
}

template <auto kRead>
int64_t position(Vm&, XmlParser& self) {
  return static_cast<int64_t>(kRead(self.expat));
}

Result<Value> assigned(Vm& vm, Optional<Value> value) {
  if (!value.given) return raise(vm, exc::RuntimeError, "Cannot delete attribute");
  return value.value;
}

template <XmlHandler kWhich>
Value get_handler(Vm&, XmlParser& self) {
  return self.handler(kWhich).value_or(kNone);
}

template <XmlHandler kWhich>
Status set_handler(Vm& vm, XmlParser& self, Optional<Value> value) {
  Value handler = TRY(assigned(vm, value));
  if (kWhich == XmlHandler::CharacterDataHandler) TRY(self.flush_text(vm));
  self.handler(kWhich) = handler.is_none() ? Value() : handler;
  self.connect(kWhich);
  return {};
}

template <bool XmlParser::* kFlag>
Status set_flag(Vm& vm, XmlParser& self, Optional<Value> value) {
  self.*kFlag = TRY(is_true(vm, TRY(assigned(vm, value))));
  XML_SetReturnNSTriplet(self.expat, int(self.reports_prefixes));
  return self.buffers_text ? Status() : self.flush_text(vm);
}

template <bool XmlParser::* kFlag>
constexpr Member flag(const char* name) {
  return property<binding::read_field<kFlag>, set_flag<kFlag>>(name);
}

Status set_text_limit(Vm& vm, XmlParser& self, Optional<Value> value) {
  if (!is_int(TRY(assigned(vm, value))))
    return raise(vm, exc::TypeError, "buffer_size must be an integer");
  int64_t limit = TRY(to_int64_argument(vm, value.value));
  if (limit <= 0) return raise(vm, exc::ValueError, "buffer_size must be greater than zero");
  if (limit > INT32_MAX)
    return raise(vm, exc::ValueError, "buffer_size must not be greater than {}", INT32_MAX);
  if (limit == self.text_limit) return {};
  self.text_limit = int(limit);
  return self.flush_text(vm);
}

size_t text_size(Vm&, XmlParser& self) { return self.text.size(); }

#define HANDLER(name) property<get_handler<XmlHandler::name>, set_handler<XmlHandler::name>>(#name),
constexpr Member kHandlerMembers[] = {STOCKADE_XML_HANDLERS(HANDLER)};
#undef HANDLER

constexpr Member kMembers[] = {
    method<parse>("Parse"),
    method<parse_file>("ParseFile"),
    method<make_entity_parser>("ExternalEntityParserCreate"),
    method<set_base>("SetBase"),
    method<get_base>("GetBase"),
    method<get_input_context>("GetInputContext"),
    method<set_parameter_entity_parsing>("SetParamEntityParsing"),
    method<use_foreign_dtd>("UseForeignDTD"),
    property<position<XML_GetErrorCode>>("ErrorCode"),
    property<position<XML_GetCurrentLineNumber>>("ErrorLineNumber"),
    property<position<XML_GetCurrentColumnNumber>>("ErrorColumnNumber"),
    property<position<XML_GetCurrentByteIndex>>("ErrorByteIndex"),
    property<position<XML_GetCurrentLineNumber>>("CurrentLineNumber"),
    property<position<XML_GetCurrentColumnNumber>>("CurrentColumnNumber"),
    property<position<XML_GetCurrentByteIndex>>("CurrentByteIndex"),
    property<binding::read_field<&XmlParser::text_limit>, set_text_limit>("buffer_size"),
    property<text_size>("buffer_used"),
    flag<&XmlParser::buffers_text>("buffer_text"),
    flag<&XmlParser::orders_attributes>("ordered_attributes"),
    flag<&XmlParser::omits_default_attributes>("specified_attributes"),
    flag<&XmlParser::reports_prefixes>("namespace_prefixes"),
    field<&XmlParser::interned>("intern"),
};

Result<const char*> optional_text(Vm& vm, const char* name, OrNone<Value> value) {
  if (value.given && !is<Str>(value.value)) {
    return raise(vm, exc::TypeError, "ParserCreate() argument '{}' must be str or None, not {}",
                 name, type_of(value.value));
  }
  return c_string(vm, {{value.given ? as<Str>(value.value) : nullptr, value.given}});
}

Result<XmlParser*> make_parser(Vm& vm, OrNone<Value> encoding, OrNone<Value> separator,
                               Optional<Value> interned) {
  const char* encoding_text = TRY(optional_text(vm, "encoding", encoding));
  const char* separator_text = TRY(optional_text(vm, "namespace_separator", separator));
  if (separator.given && std::string_view(separator_text).size() > 1) {
    return raise(vm, exc::ValueError,
                 "namespace_separator must be at most one character, omitted, or None");
  }
  if (interned.given && !interned.value.is_none() && !is<Dict>(interned.value))
    return raise(vm, exc::TypeError, "intern must be a dictionary");
  auto* self = make<XmlParser>(vm);
  self->interned = interned.given ? try_as<Dict>(interned.value) : make<Dict>(vm);
  self->text_limit = kDefaultTextLimit;
  self->document = allocate_array<XmlDocument>(vm, 1).data();
  self->expat = with_memory(
      vm, *self, [&] { return XML_ParserCreate_MM(encoding_text, &kMemory, separator_text); });
  // Without a salt, Expat would ask the kernel for one. This one is never 0.
  XML_SetHashSalt(self->expat, hash_bytes(vm, "the salt of Expat's tables"));
  self->connect_guards();
  return self;
}

Status initialize(Vm& vm, Module& module) {
  XML_Expat_Version version = XML_ExpatVersionInfo();
  module.add(vm, "version_info",
             Tuple::of(vm, {Value::small(version.major), Value::small(version.minor),
                            Value::small(version.micro)}));
  List* features = List::of(vm, {});
  for (const XML_Feature* feature = XML_GetFeatureList(); feature->name != nullptr; ++feature) {
    features->items.push(
        vm, Tuple::of(vm, {Str::from(vm, feature->name), make_int(vm, feature->value)}));
  }
  module.add(vm, "features", features);
  module.add(vm, "XMLParserType", XmlParser::klass);
  module.add(vm, expat_error);
  return {};
}

constexpr Member kFunctions[] = {
    function<make_parser>("ParserCreate", "encoding, namespace_separator, intern"),
    function<error_string>("ErrorString"),
};

const NativeModule kModule{"_expat", kFunctions, initialize};

}  // namespace

Type XmlParser::klass{{.name = "pyexpat.xmlparser",
                       .layout = layout_of<XmlParser>(),
                       .members = kMembers,
                       .more_members = kHandlerMembers}};
Type expat_error{
    {.name = "xml.parsers.expat.ExpatError", .base = &exc::Exception, .flags = kSubclassable}};

}  // namespace stockade::py
