/* Checks that any input that reads as PX4's log gives valid samples. */
#include "tests/fuzz/flight_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    return fuzz_flight_log(px4_log_read, bytes, length);
}
