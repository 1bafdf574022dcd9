// XmlParser: an Expat parser on the jail's heap.
//
// Expat trusts its caller, so we keep what it assumes: a parser is not fed or reconfigured from its
// own handlers, and one for an external entity runs only inside the handler call that made it.
#pragma once

#include <expat.h>

#include "interp/modules/foreign.h"
#include "interp/objects/native.h"

namespace stockade::py {

// clang-format off
#define STOCKADE_XML_HANDLERS(X)                                                                   \
  X(StartElementHandler) X(EndElementHandler) X(ProcessingInstructionHandler)                      \
  X(CharacterDataHandler) X(UnparsedEntityDeclHandler) X(NotationDeclHandler)                      \
  X(StartNamespaceDeclHandler) X(EndNamespaceDeclHandler) X(CommentHandler)                        \
  X(StartCdataSectionHandler) X(EndCdataSectionHandler) X(DefaultHandler) X(DefaultHandlerExpand)  \
  X(NotStandaloneHandler) X(ExternalEntityRefHandler) X(StartDoctypeDeclHandler)                   \
  X(EndDoctypeDeclHandler) X(EntityDeclHandler) X(XmlDeclHandler) X(ElementDeclHandler)            \
  X(AttlistDeclHandler) X(SkippedEntityHandler)
// clang-format on

enum class XmlHandler : uint8_t {
#define STOCKADE_ENUMERATOR(name) name,
  STOCKADE_XML_HANDLERS(STOCKADE_ENUMERATOR)
#undef STOCKADE_ENUMERATOR
      kCount
};

// What the parsers of a document and of its external entities share.
struct XmlDocument {
  ForeignMemory memory;
  size_t referring_entities;  // those whose text mentions another
};

struct XmlParser : Object {
  static Type klass;

  XML_Parser expat;
  XmlDocument* document;
  XmlParser* parent;     // for an external entity
  uint64_t entity_call;  // counts entries to and exits from ExternalEntityRefHandler: odd inside
  uint64_t parent_entity_call;  // the parent's, when this one was made
  Shield* shield;               // while it is being fed
  bool has_raised;              // a handler has, so the exception is pending
  int64_t bytes_fed;

  Value handlers[static_cast<size_t>(XmlHandler::kCount)];  // empty if there is none
  Dict* interned;                                           // null if names are not shared
  Vector<char> text;                                        // held back by buffer_text
  int text_limit;
  bool buffers_text;
  bool orders_attributes;
  bool omits_default_attributes;
  bool reports_prefixes;
  bool wants_default;    // Expat has our default callback, for a handler of the program's
  bool is_passing_text;  // from the callback for text to that one

  Value& handler(XmlHandler which) { return handlers[static_cast<size_t>(which)]; }
  // Tells Expat whether to call for `which`.
  void connect(XmlHandler which);
  // Sets the callbacks that are there whatever the program's handlers.
  void connect_guards();
  Status flush_text(Vm& vm);
};

extern Type expat_error;

}  // namespace stockade::py
