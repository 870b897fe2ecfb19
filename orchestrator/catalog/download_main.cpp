// ccsflow-download URL FILE. A program of its own, because libcurl and the libraries behind it take
// longer to load than a resumed run takes to finish.

#include <curl/curl.h>

#include <array>
#include <cstdio>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: ccsflow-download URL FILE\n", stderr);
    return 2;
  }
  std::FILE* file = std::fopen(argv[2], "wb");
  if (!file) {
    std::perror(argv[2]);
    return 1;
  }
  std::array<char, CURL_ERROR_SIZE> message{};
  CURL* curl = curl_easy_init();
  curl_easy_setopt(curl, CURLOPT_URL, argv[1]);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, file);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, message.data());
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 20L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 60L);
  const CURLcode result = curl_easy_perform(curl);
  curl_easy_cleanup(curl);
  if (std::fclose(file) != 0) {
    std::perror(argv[2]);
    return 1;
  }
  if (result == CURLE_OK) return 0;
  std::fprintf(stderr, "%s\n", message[0] != 0 ? message.data() : curl_easy_strerror(result));
  return 1;
}
