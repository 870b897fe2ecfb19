#include "reads/read_files.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <set>

namespace ccsflow::reads {
namespace {

using namespace bio;

/// "BAM", "FASTQ", "SAM" or "CRAM" by a file's name; empty for any other, such as an index.
std::string kind_of(const fs::path& file) {
  static const std::map<std::string, std::string> kinds = {{".bam", "BAM"},     {".ubam", "BAM"},
                                                           {".fastq", "FASTQ"}, {".fq", "FASTQ"},
                                                           {".sam", "SAM"},     {".cram", "CRAM"}};
  const fs::path name = boost::to_lower_copy(file.filename().string());
  const auto kind = kinds.find((name.extension() == ".gz" ? name.stem() : name).extension());
  return kind == kinds.end() || name.native().starts_with('.') ? "" : kind->second;
}

bool has_reads(const fs::path& file) {
  const HtsFile opened(hts_open(file.c_str(), "r"));
  if (opened && opened->format.format == empty_format) return false;
  return BamReader(file).next() != nullptr;
}

std::vector<fs::path> files_in_folder(const fs::path& folder, std::vector<std::string>& unread) {
  std::vector<fs::path> files;
  std::set<std::string> kinds;
  for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (fs::is_directory(entry)) {
      const auto holds_reads = [](const fs::path& inner) { return !kind_of(inner).empty(); };
      if (std::ranges::any_of(fs::recursive_directory_iterator(
                                  entry, fs::directory_options::skip_permission_denied),
                              holds_reads)) {
        unread.push_back(entry.filename());
      }
    } else if (const std::string kind = kind_of(entry); !kind.empty()) {
      kinds.insert(kind);
      files.push_back(entry);
    }
  }
  if (files.empty() && !unread.empty()) {
    reject(folder, "its reads are in subfolders, such as {}; give each that is wanted as a Path",
           unread[0]);
  }
  if (files.empty()) reject(folder, "the folder has no BAM or FASTQ files");
  if (kinds.size() > 1) {
    reject(folder, "the folder has {} files, which may hold the same reads; keep one kind in it",
           fmt::join(kinds, " and "));
  }
  if (kinds.contains("CRAM")) reject(folder, "give each of its CRAM files a row of its own");
  return files;
}

std::string contigs_of(const Header& header) {
  std::string text;
  for (const std::string& line : header_lines(header, "@SQ")) {
    text += fmt::format("@SQ\tSN:{}\tLN:{}\n", header_field(line, "SN"), header_field(line, "LN"));
  }
  return text;
}

}  // namespace

ReadFiles list_read_files(const fs::path& path) {
  ReadFiles found;
  for (const fs::path& file :
       fs::is_directory(path) ? files_in_folder(path, found.unread_folders) : std::vector{path}) {
    if (has_reads(file)) {
      found.filled.push_back(file);
    } else {
      ++found.empty;
    }
  }
  return found;
}

Header joint_header(const std::vector<fs::path>& files) {
  const std::string contigs = contigs_of(BamReader(files.at(0)).header());
  std::string text = "@HD\tVN:1.6\tSO:unknown\n" + contigs;
  std::set<std::string> seen;
  for (const fs::path& file : files) {
    const BamReader reader(file);
    if (contigs_of(reader.header()) != contigs) {
      reject(file, "its contigs differ from those of {}; give them rows of their own",
             files[0].filename().string());
    }
    for (const std::string type : {"@RG", "@PG", "@CO"}) {
      for (const std::string& line : header_lines(reader.header(), type)) {
        if (seen.insert(type == "@CO" ? line : type + header_field(line, "ID")).second) {
          text += line + "\n";
        }
      }
    }
  }
  return parse_header(text);
}

}  // namespace ccsflow::reads
