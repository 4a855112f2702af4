/* Checks that any input that reads as ArduPilot's log, binary or text gives valid samples. */
#include "tests/fuzz/flight_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    return fuzz_flight_log(ardupilot_log_read, bytes, length);
}
