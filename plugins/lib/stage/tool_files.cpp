#include "lib/stage/tool_files.hpp"

#include "lib/mods/modifications.hpp"

namespace ccsflow::bio {

fs::path staged_reference(const Context& context, const Reference& reference) {
  fs::path staged = context.scratch() / "genome.fa";
  const std::string& indexed = reference.indexed_path();
  if (fs::exists(indexed + ".gzi")) {
    write_plain_fasta({indexed}, staged);
  } else {
    for (const char* suffix : {"", ".fai"}) {
      fs::create_symlink(fs::canonical(indexed + suffix), staged.string() + suffix);
    }
  }
  return staged;
}

void Census::add(const bam1_t& read) {
  if (!is_primary(read)) return;
  ++primary;
  with_calls += has_modifications(read) ? 1 : 0;
}

void Census::expect_same(const Census& before, const char* tool) const {
  if (primary != before.primary) {
    throw std::runtime_error(
        fmt::format("{} was given {} reads and returned {}", tool, before.primary, primary));
  }
  if (with_calls != before.with_calls) {
    throw std::runtime_error(
        fmt::format("{} was given {} reads with MM and ML tags and returned {}", tool,
                    before.with_calls, with_calls));
  }
}

VcfHeader repeatable_header(const bcf_hdr_t* header) {
  VcfHeader copy(bcf_hdr_dup(header));
  for (const char* key : {"cmdline", "commandline", "reference", "fileDate"}) {
    bcf_hdr_remove(copy.get(), BCF_HL_GEN, key);
  }
  if (bcf_hdr_sync(copy.get()) != 0) throw std::bad_alloc();
  return copy;
}

}  // namespace ccsflow::bio
