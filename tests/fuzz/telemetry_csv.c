/* Checks that any input that reads as our own CSV gives valid samples. */
#include "tests/fuzz/flight_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    return fuzz_flight_log(telemetry_csv_read, bytes, length);
}
