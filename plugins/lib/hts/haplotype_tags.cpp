#include "lib/hts/haplotype_tags.hpp"

#include <boost/crc.hpp>

#include "lib/base/text_file.hpp"

namespace ccsflow::bio {
namespace {

/// Empty if the tag is absent or ".".
std::string tag_as_text(const bam1_t& read, const char* tag) {
  const std::uint8_t* value = bam_aux_get(&read, tag);
  if (!value) return "";
  std::string text;
  if (*value == 'Z' || *value == 'H') {
    text = bam_aux2Z(value);
  } else if (*value == 'A') {
    text = bam_aux2A(value);
  } else {
    text = fmt::format("{:.0f}", bam_aux2f(value));
  }
  return text == "." ? "" : text;
}

std::uint32_t phase_set_of(const bam1_t& read) {
  const std::string text = tag_as_text(read, "PS");
  if (text.empty()) return 0;
  if (const auto number = parse_number<std::uint32_t>(text)) return *number;
  constexpr std::uint32_t kAboveAnyPosition = 1U << 31U;
  boost::crc_32_type digest;
  digest.process_bytes(text.data(), text.size());
  return digest.checksum() | kAboveAnyPosition;
}

}  // namespace

HaplotypeTags haplotype_tags(const bam1_t& read, const char* haplotype_tag) {
  const std::string text = tag_as_text(read, haplotype_tag);
  if (text.empty() || text == "0") return {};
  const std::string germline = text.substr(0, text.find('-'));
  if (germline != "1" && germline != "2") return {.other_haplotype = true};
  return {static_cast<std::uint8_t>(germline == "1" ? 1 : 2), phase_set_of(read)};
}

}  // namespace ccsflow::bio
