#include "lib/hts/bam_index.hpp"

namespace ccsflow::bio {
namespace {

/// A stale index may have a newer date than the file, but it will not know where the file's placed
/// reads end.
bool index_fits(const fs::path& bam, const hts_idx_t* index) {
  const IndexQuery rest(sam_itr_queryi(index, HTS_IDX_NOCOOR, 0, 0), &hts_itr_destroy);
  if (!rest || rest->curr_off >> kBlockShift >= fs::file_size(bam)) return false;
  try {
    BamReader reader(bam);
    if (rest->curr_off != 0) reader.seek(static_cast<std::int64_t>(rest->curr_off));
    const Record next = reader.next();
    return !next || next->core.tid < 0;
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace

BamIndex current_index(const fs::path& bam) {
  for (const fs::path& path : {fs::path(bam).concat(".bai"), fs::path(bam).concat(".csi"),
                               fs::path(bam).replace_extension(".bai")}) {
    std::error_code absent;
    if (fs::last_write_time(path, absent) < fs::last_write_time(bam) || absent) continue;
    BamIndex found{path};
    found.index.reset(hts_idx_load2(bam.c_str(), path.c_str()));
    if (found && index_fits(bam, found.get())) return found;
  }
  return {};
}

}  // namespace ccsflow::bio
