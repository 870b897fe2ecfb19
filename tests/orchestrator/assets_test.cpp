#include <arpa/inet.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <thread>

#include "tests/support/testing.hpp"

namespace ccsflow::test {

/// Answers every request on a loopback port with one body.
class LoopbackServer {
 public:
  explicit LoopbackServer(const std::string& body) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_TRUE(::bind(socket_.get(), generic, size) == 0 && ::listen(socket_.get(), 4) == 0 &&
                ::getsockname(socket_.get(), generic, &size) == 0);
    url = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::jthread([this,
                            reply = fmt::format("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n{}",
                                                body.size(), body)] {
      for (Descriptor client;
           (client = Descriptor(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC))).get() >=
           0;
           client = Descriptor()) {
        std::array<char, 4096> request{};
        ::recv(client.get(), request.data(), request.size(), 0);
        ++requests;
        ::send(client.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
      }
    });
  }
  ~LoopbackServer() { ::shutdown(socket_.get(), SHUT_RDWR); }

  std::string url;
  std::atomic<int> requests = 0;

 private:
  Descriptor socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::jthread thread_;
};

class AssetFolder : public Sandbox {
 protected:
  AssetFolder() { set("CCSFLOW_ASSETS", path("assets")); }

  void download_from(const LoopbackServer& server) {
    set("CCSFLOW_ASSET_MIRROR", server.url);
    set("CCSFLOW_OFFLINE", "");
    set("no_proxy", "127.0.0.1");
  }

  const std::string file_ = "Imprinted_DMR_List_V1.0.tsv";
};

TEST_F(AssetFolder, DownloadsOnceAndVerifies) {
  REQUIRE_DATA();
  const LoopbackServer server(read(data("assets/" + file_)));
  download_from(server);
  write("flow.toml",
        "[steps.s]\nin.list = 'asset:imprinted_grch38'\nout.o = 'o'\nrun = 'wc -l < {in.list} > "
        "{out.o}'\npublish.o = 'o'\n");
  ok("ccsflow run flow.toml; ccsflow run flow.toml");
  EXPECT_EQ(read("flow_results/o"), "206\n");
  EXPECT_EQ(server.requests, 1);
  ok("echo >> assets/" + file_);
  EXPECT_THAT(fails(2, "ccsflow run flow.toml"), HasSubstr(file_ + " is damaged"));
}

TEST_F(AssetFolder, ABadDownloadIsNotKept) {
  const LoopbackServer server("<html>Sign in to the network</html>");
  download_from(server);
  EXPECT_THAT(fails(2, "ccsflow assets fetch imprinted_grch38"),
              HasSubstr("the download has the wrong checksum"));
  EXPECT_EQ(ok("ls -A assets"), "");
}

TEST_F(AssetFolder, AMissingModelIsAnErrorThatSaysHowToGetIt) {
  ok("ccsflow stage simulate.sample --length 5000 --coverage 2");
  write("sheet.tsv", "Group_ID\tSample_ID\tType\tPath\nG\tS\thifi\tsimulated.bam\n");
  const std::string message =
      fails(2, "ccsflow run ccsmethphase --input sheet.tsv --genome simulated.fa");
  EXPECT_THAT(message, HasSubstr("Get it from https://raw.githubusercontent.com/PengNi/ccsmeth/"));
  EXPECT_THAT(message, HasSubstr("attbigru2s_b21.v3.ckpt"));
  EXPECT_THAT(message, HasSubstr("CCSFLOW_ASSETS"));
  EXPECT_FALSE(exists("work"));
}

}  // namespace ccsflow::test
