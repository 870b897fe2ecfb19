#include "lib/genome/genome_files.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <cstdio>
#include <memory>

#include "ccsflow/table.hpp"

namespace ccsflow::bio {
namespace {

bool is_named_as_fasta(const fs::path& path) {
  const std::string suffix =
      folded((path.extension() == ".gz" ? path.stem() : path).extension().native());
  // macOS puts a hidden twin of each file into the archives that it makes.
  return !path.filename().native().starts_with('.') &&
         (suffix == ".fa" || suffix == ".fasta" || suffix == ".fna" || suffix == ".fas");
}

using Tar = std::unique_ptr<archive, decltype(&archive_read_free)>;

/// Gives the first entry too. Null if the file is no tar archive.
Tar open_tar(const fs::path& file, archive_entry*& entry) {
  Tar tar(archive_read_new(), &archive_read_free);
  archive_read_support_filter_all(tar.get());
  archive_read_support_format_tar(tar.get());
  if (archive_read_open_filename(tar.get(), file.c_str(), std::size_t{1} << 16U) != ARCHIVE_OK ||
      archive_read_next_header(tar.get(), &entry) != ARCHIVE_OK) {
    tar.reset();
  }
  return tar;
}

/// False if the file is no tar archive.
bool unpack(const fs::path& file, const fs::path& folder) {
  archive_entry* entry = nullptr;
  const Tar tar = open_tar(file, entry);
  if (!tar) return false;
  fs::create_directory(folder);
  int status = ARCHIVE_OK;
  for (; status == ARCHIVE_OK; status = archive_read_next_header(tar.get(), &entry)) {
    // Only the last part of a name is used, so nothing can land outside the folder.
    const fs::path target = folder / fs::path(archive_entry_pathname(entry)).filename();
    if (archive_entry_filetype(entry) != AE_IFREG || !is_named_as_fasta(target)) continue;
    if (fs::exists(target)) reject(file, "it holds two files named {}", target.filename().string());
    const std::unique_ptr<std::FILE, decltype(&std::fclose)> out(std::fopen(target.c_str(), "wb"),
                                                                 &std::fclose);
    check_write(out != nullptr, target);
    if ((status = archive_read_data_into_fd(tar.get(), ::fileno(out.get()))) != ARCHIVE_OK) break;
  }
  if (status != ARCHIVE_EOF) {
    reject(file, "it cannot be unpacked: {}", archive_error_string(tar.get()));
  }
  return true;
}

}  // namespace

bool is_tar_archive(const fs::path& file) {
  archive_entry* entry = nullptr;
  return open_tar(file, entry) != nullptr;
}

std::vector<fs::path> genome_files(const fs::path& genome, const fs::path& scratch) {
  const fs::path folder = fs::is_directory(genome) ? genome : scratch / "genome";
  if (folder != genome && !unpack(genome, folder)) return {genome};
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && is_named_as_fasta(entry.path())) files.push_back(entry.path());
  }
  if (files.empty()) reject(genome, "it holds no .fa, .fasta or .fna file");
  std::ranges::sort(files);
  return files;
}

}  // namespace ccsflow::bio
