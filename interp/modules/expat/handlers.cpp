// Expat's callbacks, which pass each event to the program's handler.
#include "interp/modules/expat/parser.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/text/codecs/codecs.h"

namespace stockade::py {
namespace {

using enum XmlHandler;
using Text = const XML_Char*;

// Expat recurses on the native stack through entities that mention entities, and none can be open
// twice, so this bounds its depth.
constexpr size_t kMostReferringEntities = 200;

// Runs `work`, which gives a Status. After a failure Expat is stopped, and no more work runs.
template <class Work>
bool guarded(void* context, Work work) {
  auto& parser = *static_cast<XmlParser*>(context);
  Shield& shield = *parser.shield;
  if (parser.has_raised || shield.has_caught()) return false;
  bool returned = shield.run([&] {
    shield.vm().poll();
    parser.has_raised = work(shield.vm(), parser).failed();
  });
  if (returned && !parser.has_raised) return true;
  XML_StopParser(parser.expat, XML_FALSE);
  return false;
}

// The arguments of events, and their Python values.
struct Name {
  Text text;
};
struct Piece {
  Text text;
  int size;
};
struct Attributes {
  Text* pairs;
};

Result<Value> convert(Vm&, XmlParser&, int number) { return Value::small(number); }

Result<Value> convert(Vm& vm, XmlParser&, Text text) {
  return text == nullptr ? kNone : Str::from(vm, text);
}

Result<Value> convert(Vm& vm, XmlParser&, Piece piece) {
  return piece.text == nullptr ? kNone : Str::from(vm, {piece.text, size_t(piece.size)});
}

Result<Value> convert(Vm& vm, XmlParser& parser, Name name) {
  Value text = TRY(convert(vm, parser, name.text));
  if (parser.interned == nullptr || text.is_none()) return text;
  if (Value known = TRY(parser.interned->get(vm, text))) return known;
  TRY(parser.interned->set(vm, text, text));
  return text;
}

Result<Value> convert(Vm& vm, XmlParser& parser, Attributes attributes) {
  size_t most =
      parser.omits_default_attributes ? XML_GetSpecifiedAttributeCount(parser.expat) : SIZE_MAX;
  List* list = parser.orders_attributes ? List::of(vm, {}) : nullptr;
  Dict* dict = list == nullptr ? make<Dict>(vm) : nullptr;
  for (size_t at = 0; at < most && attributes.pairs[at] != nullptr; at += 2) {
    vm.poll();
    Value name = TRY(convert(vm, parser, Name{attributes.pairs[at]}));
    Value value = Str::from(vm, attributes.pairs[at + 1]);
    if (list != nullptr) {
      list->items.append(vm, {name, value});
    } else {
      TRY(dict->set(vm, name, value));
    }
  }
  return list != nullptr ? Value(list) : Value(dict);
}

Result<Value> convert(Vm& vm, XmlParser& parser, XML_Content* model) {
  ENTER_RECURSION(vm, " in an element's content model");
  Tuple* children = Tuple::blank(vm, model->numchildren);
  for (size_t i = 0; i < children->size(); ++i) {
    children->at(i) = TRY(convert(vm, parser, &model->children[i]));
  }
  return Tuple::of(vm, {Value::small(model->type), Value::small(model->quant),
                        TRY(convert(vm, parser, Text{model->name})), children});
}

// The handler's result, or the empty Value if there is no handler.
template <class... Parts>
Result<Value> notify(Vm& vm, XmlParser& parser, XmlHandler which, Parts... parts) {
  if (!parser.handler(which)) return Value();
  TRY(parser.flush_text(vm));
  Value arguments[sizeof...(Parts) + 1];
  size_t count = 0;
  [[maybe_unused]] auto add = [&](Result<Value> value) {
    arguments[count++] = value.take();
    return !value.failed();
  };
  if (!(add(convert(vm, parser, parts)) && ...)) return Raised{};
  Value handler = parser.handler(which);
  return handler ? call(vm, handler, {arguments, count}) : Value();
}

template <class... Parts>
void report(void* context, XmlHandler which, Parts... parts) {
  guarded(context, [&](Vm& vm, XmlParser& parser) -> Status {
    TRY(notify(vm, parser, which, parts...));
    return {};
  });
}

// For the handlers that say whether to go on.
template <class... Parts>
int ask(void* context, XmlHandler which, Parts... parts) {
  bool goes_on = false;
  guarded(context, [&](Vm& vm, XmlParser& parser) -> Status {
    Value answer = TRY(notify(vm, parser, which, parts...));
    goes_on = !answer || TRY(to_int64_argument(vm, answer)) != 0;
    return {};
  });
  return goes_on ? XML_STATUS_OK : XML_STATUS_ERROR;
}

Status count_entity(Vm& vm, XmlParser& parser, std::string_view text, bool is_whole = true) {
  bool may_refer = !is_whole || text.contains('&') || text.contains('%');
  if (!may_refer || ++parser.document->referring_entities <= kMostReferringEntities) return {};
  return raise(vm, expat_error, "more than {} entities refer to other entities",
               kMostReferringEntities);
}

// While on_entity is not connected, an entity's text comes here as a quoted token.
template <XmlHandler kWhich>
void on_default(void* context, Text text, int size) {
  guarded(context, [&](Vm& vm, XmlParser& parser) -> Status {
    std::string_view token(text, size);
    if (!parser.is_passing_text && (token.starts_with('"') || token.starts_with('\''))) {
      TRY(count_entity(vm, parser, token, size > 1 && token.ends_with(token[0])));
    }
    TRY(notify(vm, parser, kWhich, Piece{text, size}));
    return {};
  });
}

void on_text(void* context, Text text, int size) {
  bool is_unhandled = false;
  guarded(context, [&](Vm& vm, XmlParser& parser) -> Status {
    is_unhandled = !parser.handler(CharacterDataHandler);
    if (is_unhandled) return {};
    if (parser.text.size() + size > size_t(parser.text_limit)) TRY(parser.flush_text(vm));
    if (parser.buffers_text && size <= parser.text_limit) {
      parser.text.append(vm, {text, size_t(size)});
    } else {
      TRY(notify(vm, parser, CharacterDataHandler, Piece{text, size}));
    }
    return {};
  });
  if (!is_unhandled) return;
  auto& parser = *static_cast<XmlParser*>(context);
  parser.is_passing_text = true;
  XML_DefaultCurrent(parser.expat);
  parser.is_passing_text = false;
}

void on_entity(void* context, Text name, int is_parameter, Text value, int size, Text base,
               Text system_id, Text public_id, Text notation) {
  guarded(context, [&](Vm& vm, XmlParser& parser) -> Status {
    TRY(count_entity(vm, parser, {value, size_t(size)}));
    TRY(notify(vm, parser, EntityDeclHandler, Name{name}, is_parameter, Piece{value, size}, base,
               system_id, public_id, notation));
    return {};
  });
}

int on_external_entity(XML_Parser expat, Text entity, Text base, Text system_id, Text public_id) {
  auto* parser = static_cast<XmlParser*>(XML_GetUserData(expat));
  ++parser->entity_call;
  int status = ask(parser, ExternalEntityRefHandler, entity, base, system_id, public_id);
  ++parser->entity_call;
  return status;
}

void on_element_declaration(void* context, Text name, XML_Content* model) {
  report(context, ElementDeclHandler, Name{name}, model);
  XML_FreeContentModel(static_cast<XmlParser*>(context)->expat, model);
}

// Python's codecs serve for any encoding of one byte a character.
int on_unknown_encoding(void* context, Text name, XML_Encoding* encoding) {
  bool is_known = guarded(context, [&](Vm& vm, XmlParser&) -> Status {
    uint8_t bytes[256];
    for (size_t i = 0; i < sizeof bytes; ++i) bytes[i] = i;
    Str* text = TRY(decode(vm, bytes, Str::from(vm, name), "replace"_s));
    if (text->length() != sizeof bytes)
      return raise(vm, exc::ValueError, "multi-byte encodings are not supported");
    for (uint8_t i : bytes) encoding->map[i] = text->at(i) == U'\uFFFD' ? -1 : int(text->at(i));
    return {};
  });
  return is_known ? XML_STATUS_OK : XML_STATUS_ERROR;
}

// A callback that passes on Expat's arguments as they are.
template <XmlHandler kWhich, class... Parts>
void forward(void* context, Parts... parts) {
  report(context, kWhich, parts...);
}

void on_start(void* context, Text name, Text* pairs) {
  report(context, StartElementHandler, Name{name}, Attributes{pairs});
}
void on_end(void* context, Text name) { report(context, EndElementHandler, Name{name}); }
int on_not_standalone(void* context) { return ask(context, NotStandaloneHandler); }

}  // namespace

Status XmlParser::flush_text(Vm& vm) {
  if (text.empty()) return {};
  Str* pending = Str::from(vm, {text.data(), text.size()});
  text.truncate(0);
  if (Value receiver = handler(CharacterDataHandler)) TRY(call(vm, receiver, {pending}));
  return {};
}

void XmlParser::connect_guards() {
  XML_SetUserData(expat, this);
  XML_SetCharacterDataHandler(expat, on_text);
  connect(EntityDeclHandler);
  XML_SetUnknownEncodingHandler(expat, on_unknown_encoding, this);
}

void XmlParser::connect(XmlHandler which) {
  bool is_wanted = static_cast<bool>(handler(which));
  if (which == DefaultHandler || which == DefaultHandlerExpand) wants_default = is_wanted;
  XML_SetEntityDeclHandler(expat,
                           wants_default && !handler(EntityDeclHandler) ? nullptr : on_entity);
  if (!is_wanted && shield != nullptr) return;  // Expat may be in a loop that calls it unchecked
  auto set = [&]<class Callback>(void (*setter)(XML_Parser, Callback),
                                 std::type_identity_t<Callback> callback) {
    setter(expat, is_wanted ? callback : nullptr);
  };
#define CONNECT(name, callback) \
  case name:                    \
    return set(XML_Set##name, callback)
#define FORWARD(name) CONNECT(name, forward<name>)
  switch (which) {
    CONNECT(StartElementHandler, on_start);
    CONNECT(EndElementHandler, on_end);
    CONNECT(DefaultHandler, on_default<DefaultHandler>);
    CONNECT(DefaultHandlerExpand, on_default<DefaultHandlerExpand>);
    CONNECT(NotStandaloneHandler, on_not_standalone);
    CONNECT(ExternalEntityRefHandler, on_external_entity);
    CONNECT(ElementDeclHandler, on_element_declaration);
    FORWARD(ProcessingInstructionHandler);
    FORWARD(UnparsedEntityDeclHandler);
    FORWARD(NotationDeclHandler);
    FORWARD(StartNamespaceDeclHandler);
    FORWARD(EndNamespaceDeclHandler);
    FORWARD(CommentHandler);
    FORWARD(StartCdataSectionHandler);
    FORWARD(EndCdataSectionHandler);
    FORWARD(StartDoctypeDeclHandler);
    FORWARD(EndDoctypeDeclHandler);
    FORWARD(XmlDeclHandler);
    FORWARD(AttlistDeclHandler);
    FORWARD(SkippedEntityHandler);
    case CharacterDataHandler:
    case EntityDeclHandler:
    case kCount:
      return;
  }
#undef FORWARD
#undef CONNECT
}

}  // namespace stockade::py
