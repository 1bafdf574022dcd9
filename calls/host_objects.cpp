// An error crosses as the tuple (type, message, base).
#include "calls/host_objects.h"

#include "calls/convert.h"

namespace stockade {

Answer Answer::error(std::string_view type, std::string_view message, std::string_view base) {
  return {Kind::kError, to_encoded(std::tuple(type, message, base))};
}

}  // namespace stockade
