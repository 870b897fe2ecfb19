#include "genotypes/base_counts.hpp"

#include <htslib/bgzf.h>

#include <random>

#include "lib/base/text_file.hpp"
#include "lib/phasing/fragment.hpp"

namespace ccsflow::genotypes {
namespace {

using namespace bio;

constexpr std::size_t kWindowsPerRound = 500;
constexpr std::size_t kEnoughWindows = 400;  // in a human, about 5,000 heterozygous SNVs
constexpr std::int64_t kEnoughReadBases = 1'000'000'000;

// Most wrong bases are of low quality, or beside an insertion or deletion.
constexpr int kMinBaseQuality = 10;
constexpr hts_pos_t kIndelFlank = 3;

struct Place {
  int contig;
  hts_pos_t start;

  auto operator<=>(const Place&) const = default;
};

std::vector<Place> shuffled_places(const Header& header) {
  std::vector<Place> places;
  for (int contig = 0; contig < sam_hdr_nref(header.get()); ++contig) {
    for (hts_pos_t start = 0; start < sam_hdr_tid2len(header.get(), contig);
         start += kWindowLength) {
      places.push_back({contig, start});
    }
  }
  std::ranges::shuffle(places, std::mt19937(1));
  return places;
}

void add_read(const bam1_t& read, hts_pos_t start, Window& window) {
  window.resize(kWindowLength);
  const std::uint8_t* bases = bam_get_seq(&read);
  const std::uint8_t* qualities = bam_get_qual(&read);
  for (const Block& block : blocks_of(read)) {
    const hts_pos_t end = std::min(block.end() - kIndelFlank, start + kWindowLength);
    for (hts_pos_t at = std::max(block.reference + kIndelFlank, start); at < end; ++at) {
      const hts_pos_t query = block.query + at - block.reference;
      const auto base = static_cast<std::size_t>(seq_nt16_int[bam_seqi(bases, query)]);
      if (base >= kBases.size() || qualities[query] < kMinBaseQuality) continue;
      std::uint16_t& count = window[static_cast<std::size_t>(at - start)].reads[base];
      if (count < UINT16_MAX) ++count;
    }
  }
}

/// Returns how many bases it read.
std::int64_t add_file(const fs::path& bam, std::map<Place, Window>& windows) {
  const HtsFile file(hts_open(bam.c_str(), "r"));
  const std::unique_ptr<hts_idx_t, decltype(&hts_idx_destroy)> index(
      file ? sam_index_load(file.get(), bam.c_str()) : nullptr, &hts_idx_destroy);
  if (!index) reject(bam, "it is not an indexed BAM");
  const Record read = new_record();
  std::int64_t bases = 0;
  for (auto& [place, window] : windows) {
    const std::unique_ptr<hts_itr_t, decltype(&hts_itr_destroy)> query(
        sam_itr_queryi(index.get(), place.contig, place.start, place.start + kWindowLength),
        &hts_itr_destroy);
    int status = 0;
    while ((status = sam_itr_next(file.get(), query.get(), read.get())) >= 0) {
      bases += read->core.l_qseq;
      if (is_well_placed(*read) && has_a_vote(*read)) add_read(*read, place.start, window);
    }
    if (status < -1) reject(bam, "it is corrupt, or does not fit its index");
  }
  return bases;
}

bool is_worth_keeping(const Window& window) {
  constexpr std::ptrdiff_t kMinDeepPositions = 1000;
  return std::ranges::count_if(window, [](const BaseCounts& site) {
           return site.depth() >= kMinDepth;
         }) >= kMinDeepPositions;
}

using Compressed = std::unique_ptr<BGZF, decltype(&bgzf_close)>;

}  // namespace

Windows count_bases(const std::vector<fs::path>& bams) {
  const BamReader first(bams.at(0));
  if (!first.has_offsets()) reject(bams[0], "it is not an indexed BAM");
  const std::vector<Place> places = shuffled_places(first.header());
  Windows kept;
  std::int64_t bases = 0;
  for (auto next = places.begin();
       next != places.end() && kept.size() < kEnoughWindows && bases < kEnoughReadBases;) {
    std::map<Place, Window> round;
    while (next != places.end() && round.size() < kWindowsPerRound) round[*next++];
    for (const fs::path& bam : bams) bases += add_file(bam, round);
    for (auto& [place, window] : round) {
      if (!is_worth_keeping(window)) continue;
      kept[{sam_hdr_tid2name(first.header().get(), place.contig), place.start}] = std::move(window);
    }
  }
  return kept;
}

void write_windows(const Windows& windows, const fs::path& path) {
  Compressed file(bgzf_open(path.c_str(), "w1"), &bgzf_close);
  check_write(file != nullptr, path);
  for (const auto& [place, window] : windows) {
    const std::string title = fmt::format("{} {}\n", place.first, place.second);
    check_write(bgzf_write(file.get(), title.data(), title.size()) >= 0 &&
                    bgzf_write(file.get(), window.data(), std::span(window).size_bytes()) >= 0,
                path);
  }
  check_write(bgzf_close(file.release()) == 0, path);
}

Windows read_windows(const fs::path& path) {
  const Compressed file(bgzf_open(path.c_str(), "r"), &bgzf_close);
  if (!file) reject(path, "it cannot be read");
  Windows windows;
  std::string title;
  for (int letter = 0; (letter = bgzf_getc(file.get())) != -1;) {
    if (letter >= 0 && letter != '\n') {
      title += static_cast<char>(letter);
      continue;
    }
    const std::size_t space = title.rfind(' ');
    const auto start = parse_number<std::int64_t>(title.substr(space + 1));
    Window window(kWindowLength);
    const std::size_t bytes = std::span(window).size_bytes();
    if (!start || std::cmp_not_equal(bgzf_read(file.get(), window.data(), bytes), bytes)) {
      reject(path, "it is damaged, or is not from the stage genotypes.count");
    }
    windows[{title.substr(0, space), *start}] = std::move(window);
    title.clear();
  }
  return windows;
}

}  // namespace ccsflow::genotypes
