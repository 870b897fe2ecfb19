#include "reads/read_identity.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <regex>

#include "lib/base/text_file.hpp"

namespace ccsflow::reads {

using namespace bio;

bool is_nanopore_name(std::string_view name) {
  static const std::regex uuid("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  return std::regex_match(name.begin(), name.end(), uuid);
}

bool is_pacbio_name(std::string_view name) {
  static const std::regex movie_and_well(R"(m\d+[Ue]*_\d{6}_\d{6}(_s\d)?/\d+/.+)");
  return std::regex_match(name.begin(), name.end(), movie_and_well);
}

ReadIdentity::ReadIdentity(const bam1_t& read) {
  std::string text(name_of(read));
  if (!is_nanopore_name(text) && !is_pacbio_name(text)) text += "\t" + original_sequence(read);
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  high = hash.high64;
  low = hash.low64;
}

void ReadCensus::add(const bam1_t& read) {
  // A duplicate that is marked as one is left out of every count.
  if (is_primary(read) && !has_flag(read, BAM_FDUP)) reads_.emplace_back(read);
}

void ReadCensus::expect_distinct(const std::vector<fs::path>& files) {
  std::ranges::sort(reads_);
  std::vector<ReadIdentity> repeated;
  for (std::size_t i = 1; i < reads_.size(); ++i) {
    if (reads_[i] == reads_[i - 1]) repeated.push_back(reads_[i]);
  }
  if (repeated.empty()) return;
  std::map<ReadIdentity, const fs::path*> first_seen;
  for (const fs::path& file : files) {
    for (BamReader reader(file); const Record read = reader.next();) {
      if (!is_primary(*read) || has_flag(*read, BAM_FDUP)) continue;
      const ReadIdentity identity(*read);
      if (!std::ranges::binary_search(repeated, identity)) continue;
      const auto [first, fresh] = first_seen.try_emplace(identity, &file);
      if (fresh) continue;
      reject(file, "the read {} is {}, and would count twice ({} of {} reads are repeats)",
             name_of(*read),
             first->second == &file ? "in it twice" : "also in " + first->second->string(),
             repeated.size(), reads_.size());
    }
  }
}

void ReadCensus::save(const fs::path& file) const {
  TextWriter out(file);
  out.write({reinterpret_cast<const char*>(reads_.data()), reads_.size() * sizeof(ReadIdentity)});
  out.close();
}

void expect_distinct_starts(const std::vector<fs::path>& files) {
  constexpr int kFirstReads = 20;
  std::map<ReadIdentity, fs::path> seen;
  for (const fs::path& path : files) {
    BamReader reader(path);
    const Record read = new_record();
    for (int i = 0; i < kFirstReads && reader.next(*read); ++i) {
      if (!is_primary(*read) || has_flag(*read, BAM_FDUP)) continue;
      const fs::path& first = seen.try_emplace(ReadIdentity(*read), path).first->second;
      if (first == path) continue;
      reject(path, "the read {} is also in {}, and would count twice", name_of(*read),
             first.string());
    }
  }
}

void expect_distinct_censuses(const std::vector<fs::path>& saved,
                              const std::vector<std::string>& names) {
  std::vector<std::pair<ReadIdentity, std::size_t>> reads;
  for (std::size_t input = 0; input < saved.size(); ++input) {
    std::ifstream in(saved[input], std::ios::binary);
    if (!in || fs::file_size(saved[input]) % sizeof(ReadIdentity) != 0) {
      reject(saved[input], "it is not a list of reads from reads.split");
    }
    for (ReadIdentity read; in.read(reinterpret_cast<char*>(&read), sizeof read);) {
      reads.emplace_back(read, input);
    }
  }
  std::ranges::sort(reads);
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> shared;
  for (std::size_t i = 1; i < reads.size(); ++i) {
    if (reads[i].first == reads[i - 1].first) ++shared[{reads[i - 1].second, reads[i].second}];
  }
  if (shared.empty()) return;
  const auto& [inputs, count] = *shared.begin();
  reject(names.at(inputs.second), "{} of its reads are also in {}, and would count twice", count,
         names.at(inputs.first));
}

}  // namespace ccsflow::reads
