#include "lib/genome/genome_memo.hpp"

#include "lib/base/text_file.hpp"

namespace ccsflow::bio {

GenomeMemo::GenomeMemo(const Context& context, const char* suffix)
    : path_(context.checkpoints() /
            fmt::format("genome-{:x}{}", fs::hash_value(context.input("reference")), suffix)) {
  const std::string lock_file = path_.string() + ".lock";
  TextWriter(lock_file).close();
  lock_ = boost::interprocess::file_lock(lock_file.c_str());
  lock_.lock();
}

void GenomeMemo::set_made() const { TextWriter(path_.string() + kMadeSuffix).close(); }

}  // namespace ccsflow::bio
