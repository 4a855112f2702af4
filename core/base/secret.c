#include "core/base/secret.h"

#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unistr.h>

#include "core/base/file.h"
#include "core/base/text.h"

enum { SHORTEST_PASSWORD = 10 };

static pthread_mutex_t hashing = PTHREAD_MUTEX_INITIALIZER;

static void start_sodium(void)
{
    if (sodium_init() < 0) {
        abort(); /* the system has no randomness to give */
    }
}

struct secret secret_new(void)
{
    struct secret secret;
    uint8_t bytes[sizeof secret.text / 2];

    start_sodium();
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(secret.text, sizeof secret.text, bytes, sizeof bytes);
    return secret;
}

static char *append_base64(char *text, const uint8_t *bytes, size_t length)
{
    size_t size = sodium_base64_ENCODED_LEN(length, sodium_base64_VARIANT_ORIGINAL);

    sodium_bin2base64(text, size, bytes, length, sodium_base64_VARIANT_ORIGINAL);
    return text + size - 1;
}

struct secret_hash secret_hash(const char *secret)
{
    static const uint8_t salt[12] = "bandada-salt";
    uint8_t digest[crypto_hash_sha512_BYTES];
    crypto_hash_sha512_state state;
    struct secret_hash hash;

    crypto_hash_sha512_init(&state);
    crypto_hash_sha512_update(&state, (const uint8_t *)secret, strlen(secret));
    crypto_hash_sha512_update(&state, salt, sizeof salt);
    crypto_hash_sha512_final(&state, digest);

    char *after_salt = append_base64(stpcpy(hash.text, "$6$"), salt, sizeof salt);
    append_base64(stpcpy(after_salt, "$"), digest, sizeof digest);
    return hash;
}

bool secret_file_ensure(const char *path, struct error *err)
{
    return access(path, F_OK) == 0 || file_replace_privately(path, secret_new().text, err);
}

bool secret_file_read(const char *path, struct secret *secret, struct error *err)
{
    struct buffer text = { 0 };
    bool ok = file_read(path, BUFSIZ, &text, err);

    if (ok) {
        text.data[strcspn(text.data, "\r\n")] = '\0';
        text_copy(secret->text, sizeof secret->text, text.data);
    }
    buffer_free(&text);
    return ok;
}

static bool hash_slowly(const char *password, struct secret_hash *hash)
{
    start_sodium();
    pthread_mutex_lock(&hashing);
    int result = crypto_pwhash_str_alg(
        hash->text, password, strlen(password), crypto_pwhash_OPSLIMIT_INTERACTIVE,
        crypto_pwhash_MEMLIMIT_INTERACTIVE, crypto_pwhash_ALG_ARGON2ID13);
    pthread_mutex_unlock(&hashing);
    return result == 0;
}

bool password_hash(const char *password, struct secret_hash *hash, struct error *err)
{
    size_t length = strlen(password);

    if (!text_is_utf8(password, length) ||
        u8_mbsnlen((const uint8_t *)password, length) < SHORTEST_PASSWORD) {
        return FAIL(err, ERROR_INVALID, "weak_password", "a password needs %d characters or more",
                    SHORTEST_PASSWORD);
    }
    return hash_slowly(password, hash) || FAIL_ERRNO(err, "cannot hash the password");
}

bool password_matches(const char *password, const struct secret_hash *hash)
{
    if (!*hash->text) {
        hash_slowly(password, &(struct secret_hash){ 0 });
        return false;
    }
    start_sodium();
    pthread_mutex_lock(&hashing);
    int result = crypto_pwhash_str_verify(hash->text, password, strlen(password));
    pthread_mutex_unlock(&hashing);
    return result == 0;
}
