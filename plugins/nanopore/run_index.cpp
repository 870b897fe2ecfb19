#include "nanopore/run_index.hpp"

namespace ccsflow::nanopore {
namespace {

std::string index_heading(const SignalSet& signals, const fs::path& reads) {
  return fmt::format("ccsflow signal index 1 {} {} {}", signals.files().size(), signals.bytes(),
                     fs::file_size(reads));
}

}  // namespace

RunIndex::RunIndex(const Context& context, SignalSet signals, const std::optional<fs::path>& saved)
    : signals_(std::move(signals)), reads_(context.input("reads")) {
  if (!saved) {
    signal_places_ = signals_.make_index(context.threads());
    return;
  }
  std::ifstream in(*saved, std::ios::binary);
  std::string heading;
  if (std::getline(in, heading) && heading == index_heading(signals_, reads_.path())) {
    signal_places_.load(in);
    primary_places_.emplace().load(in);
    if (in) return;
  }
  bio::reject(*saved, "it is not nanopore.index's index of this signal and these reads");
}

const ReadIndex& RunIndex::primary_places() {
  if (primary_places_) return *primary_places_;
  ReadIndex& places = primary_places_.emplace();
  if (!reads_.has_offsets() || sam_hdr_nref(reads_.header().get()) == 0) return places;
  const bio::Record read = bio::new_record();
  for (std::int64_t offset = reads_.offset(); reads_.next(*read); offset = reads_.offset()) {
    if (bio::is_primary(*read) && bam_aux_get(read.get(), "SA") && !bio::is_hard_clipped(*read)) {
      places.add(bio::name_of(*read), static_cast<std::uint64_t>(offset));
    }
  }
  places.sort();
  return places;
}

std::optional<std::string> RunIndex::whole_bases(std::string_view read_id) {
  for (const ReadIndex::Entry& entry : primary_places().find(read_id)) {
    reads_.seek(static_cast<std::int64_t>(entry.place));
    const bio::Record read = reads_.next();
    if (read && bio::name_of(*read) == read_id) return bio::original_sequence(*read);
  }
  return std::nullopt;
}

void RunIndex::save(const fs::path& path) {
  std::ofstream out(path, std::ios::binary);
  out << index_heading(signals_, reads_.path()) << '\n';
  signal_places_.save(out);
  primary_places().save(out);
  out.close();
  bio::check_write(out.good(), path);
}

}  // namespace ccsflow::nanopore
