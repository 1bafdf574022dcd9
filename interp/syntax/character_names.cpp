// Finding a character by its name. libunistring does most of it.
#include <unictype.h>
#include <uniname.h>

#include <charconv>
#include <span>

#include "interp/syntax/characters.h"

namespace stockade::py::characters {
namespace {

struct Control {
  char32_t code_point;
  std::string_view aliases;
};

// Control characters have only aliases, which libunistring leaves out.
constexpr Control kControls[] = {
    {0x00, "NULL,NUL"},
    {0x01, "START OF HEADING,SOH"},
    {0x02, "START OF TEXT,STX"},
    {0x03, "END OF TEXT,ETX"},
    {0x04, "END OF TRANSMISSION,EOT"},
    {0x05, "ENQUIRY,ENQ"},
    {0x06, "ACKNOWLEDGE,ACK"},
    {0x07, "ALERT,BEL"},
    {0x08, "BACKSPACE,BS"},
    {0x09, "CHARACTER TABULATION,HORIZONTAL TABULATION,HT,TAB"},
    {0x0A, "LINE FEED,NEW LINE,END OF LINE,LF,NL,EOL"},
    {0x0B, "LINE TABULATION,VERTICAL TABULATION,VT"},
    {0x0C, "FORM FEED,FF"},
    {0x0D, "CARRIAGE RETURN,CR"},
    {0x0E, "SHIFT OUT,LOCKING-SHIFT ONE,SO"},
    {0x0F, "SHIFT IN,LOCKING-SHIFT ZERO,SI"},
    {0x10, "DATA LINK ESCAPE,DLE"},
    {0x11, "DEVICE CONTROL ONE,DC1"},
    {0x12, "DEVICE CONTROL TWO,DC2"},
    {0x13, "DEVICE CONTROL THREE,DC3"},
    {0x14, "DEVICE CONTROL FOUR,DC4"},
    {0x15, "NEGATIVE ACKNOWLEDGE,NAK"},
    {0x16, "SYNCHRONOUS IDLE,SYN"},
    {0x17, "END OF TRANSMISSION BLOCK,ETB"},
    {0x18, "CANCEL,CAN"},
    {0x19, "END OF MEDIUM,EOM"},
    {0x1A, "SUBSTITUTE,SUB"},
    {0x1B, "ESCAPE,ESC"},
    {0x1C, "INFORMATION SEPARATOR FOUR,FILE SEPARATOR,FS"},
    {0x1D, "INFORMATION SEPARATOR THREE,GROUP SEPARATOR,GS"},
    {0x1E, "INFORMATION SEPARATOR TWO,RECORD SEPARATOR,RS"},
    {0x1F, "INFORMATION SEPARATOR ONE,UNIT SEPARATOR,US"},
    {0x7F, "DELETE,DEL"},
    {0x80, "PADDING CHARACTER,PAD"},
    {0x81, "HIGH OCTET PRESET,HOP"},
    {0x82, "BREAK PERMITTED HERE,BPH"},
    {0x83, "NO BREAK HERE,NBH"},
    {0x84, "INDEX,IND"},
    {0x85, "NEXT LINE,NEL"},
    {0x86, "START OF SELECTED AREA,SSA"},
    {0x87, "END OF SELECTED AREA,ESA"},
    {0x88, "CHARACTER TABULATION SET,HORIZONTAL TABULATION SET,HTS"},
    {0x89, "CHARACTER TABULATION WITH JUSTIFICATION,HORIZONTAL TABULATION WITH JUSTIFICATION,HTJ"},
    {0x8A, "LINE TABULATION SET,VERTICAL TABULATION SET,VTS"},
    {0x8B, "PARTIAL LINE FORWARD,PARTIAL LINE DOWN,PLD"},
    {0x8C, "PARTIAL LINE BACKWARD,PARTIAL LINE UP,PLU"},
    {0x8D, "REVERSE LINE FEED,REVERSE INDEX,RI"},
    {0x8E, "SINGLE SHIFT TWO,SINGLE-SHIFT-2,SS2"},
    {0x8F, "SINGLE SHIFT THREE,SINGLE-SHIFT-3,SS3"},
    {0x90, "DEVICE CONTROL STRING,DCS"},
    {0x91, "PRIVATE USE ONE,PRIVATE USE-1,PU1"},
    {0x92, "PRIVATE USE TWO,PRIVATE USE-2,PU2"},
    {0x93, "SET TRANSMIT STATE,STS"},
    {0x94, "CANCEL CHARACTER,CCH"},
    {0x95, "MESSAGE WAITING,MW"},
    {0x96, "START OF GUARDED AREA,START OF PROTECTED AREA,SPA"},
    {0x97, "END OF GUARDED AREA,END OF PROTECTED AREA,EPA"},
    {0x98, "START OF STRING,SOS"},
    {0x99, "SINGLE GRAPHIC CHARACTER INTRODUCER,SGC"},
    {0x9A, "SINGLE CHARACTER INTRODUCER,SCI"},
    {0x9B, "CONTROL SEQUENCE INTRODUCER,CSI"},
    {0x9C, "STRING TERMINATOR,ST"},
    {0x9D, "OPERATING SYSTEM COMMAND,OSC"},
    {0x9E, "PRIVACY MESSAGE,PM"},
    {0x9F, "APPLICATION PROGRAM COMMAND,APC"}};

std::optional<char32_t> find_control(std::string_view name) {
  for (const Control& control : kControls) {
    for (std::string_view rest = control.aliases; !rest.empty();) {
      std::string_view alias = rest.substr(0, rest.find(','));
      if (alias == name) return control.code_point;
      rest.remove_prefix(alias.size() < rest.size() ? alias.size() + 1 : alias.size());
    }
  }
  return std::nullopt;
}

// These names are computed, and libunistring leaves them out.
std::optional<char32_t> find_unified_ideograph(std::string_view digits) {
  uint32_t value = 0;
  if (digits.size() < 4 || digits.size() > 5 ||
      digits.find_first_not_of("0123456789ABCDEF") != std::string_view::npos) {
    return std::nullopt;
  }
  std::from_chars(digits.begin(), digits.end(), value, 16);
  bool is_compatibility = value >= 0xF900 && value <= 0xFAFF;
  if (is_compatibility || !uc_is_property_unified_ideograph(value)) return std::nullopt;
  return value;
}

}  // namespace

std::optional<char32_t> find_by_name(std::string_view name) {
  constexpr std::string_view kIdeograph = "CJK UNIFIED IDEOGRAPH-";
  if (name.starts_with(kIdeograph)) return find_unified_ideograph(name.substr(kIdeograph.size()));
  char terminated[UNINAME_MAX] = {};
  if (name.size() >= sizeof terminated) return std::nullopt;
  name.copy(terminated, name.size());
  for (char& letter : std::span(terminated, name.size())) {
    if (is_letter(letter)) letter &= ~32;
  }
  std::string_view upper(terminated, name.size());
  if (std::optional<char32_t> control = find_control(upper)) return control;
  // libunistring 1.0 spells the final consonant NJ as NI.
  if (upper.starts_with("HANGUL SYLLABLE ") && upper.ends_with("NJ") && !upper.ends_with(" NJ"))
    terminated[name.size() - 1] = 'I';
  ucs4_t found = unicode_name_character(terminated);
  if (found == UNINAME_INVALID) return std::nullopt;
  return found;
}

}  // namespace stockade::py::characters
