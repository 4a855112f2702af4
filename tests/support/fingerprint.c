#include "tests/support/fingerprint.h"

#include <sodium.h>
#include <string.h>

static uint64_t hash(const void *bytes, size_t length, uint64_t before, int64_t time_ms)
{
    const uint64_t key[] = { before, (uint64_t)time_ms };
    uint64_t result;

    _Static_assert(sizeof key == crypto_shorthash_KEYBYTES, "the key is two numbers");
    _Static_assert(sizeof result == crypto_shorthash_BYTES, "the hash is one number");
    crypto_shorthash((unsigned char *)&result, bytes, length, (const unsigned char *)key);
    return result;
}

void fingerprint_add(uint64_t *fingerprint, int64_t time_ms, const void *bytes, size_t length)
{
    if (length > 0) {
        *fingerprint = hash(bytes, length, *fingerprint, time_ms);
    }
}

void fingerprint_add_json(uint64_t *fingerprint, int64_t time_ms, const char *text)
{
    const char *uid = strstr(text, "\"uid\":");

    if (uid) {
        fingerprint_add(fingerprint, time_ms, text, (size_t)(uid - text));
        text = uid + strcspn(uid, ",");
    }
    fingerprint_add(fingerprint, time_ms, text, strlen(text));
}
