/* Checks that any input that reads as the CSV of Airdata, Litchi and DJI gives valid samples. */
#include "tests/fuzz/flight_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    return fuzz_flight_log(app_log_read, bytes, length);
}
