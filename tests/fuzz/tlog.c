/* Checks that any input that reads as a .tlog gives valid samples. */
#include "tests/fuzz/flight_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    return fuzz_flight_log(tlog_read, bytes, length);
}
