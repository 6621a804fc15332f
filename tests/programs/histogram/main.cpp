// A program in three files: plain C++ here, a kernel in another, and a reference in C.
#include <cstdio>
#include <random>
#include <vector>

std::vector<unsigned> histogramOnDevice(const std::vector<unsigned char> &data);
extern "C" void histogramOnHost(const unsigned char *data, int count, unsigned *bins);

int main() {
  std::mt19937 random(1);
  std::vector<unsigned char> data(4096);
  for (auto &byte : data) byte = random();
  std::vector<unsigned> wanted(256);
  histogramOnHost(data.data(), data.size(), wanted.data());
  std::puts(histogramOnDevice(data) == wanted ? "PASSED" : "FAILED");
}
