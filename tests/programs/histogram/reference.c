void histogramOnHost(const unsigned char *data, int count, unsigned *bins) {
  while (count-- > 0) bins[data[count]]++;
}
