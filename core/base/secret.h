/* Making secrets, and keeping no more of them than it takes to recognise one. */
#pragma once

#include "core/base/error.h"

enum { PASSWORD_MAX_BYTES = 1024 };

/* 256 random bits, in letters that need no quoting anywhere. */
struct secret {
    char text[65];
};

struct secret_hash {
    char text[128];
};

struct secret secret_new(void);

/* A random secret needs no slow hash and no salt of its own, so it can be looked up by this. The
 * form is that of mosquitto's password file, which lets one token serve HTTP and MQTT. */
struct secret_hash secret_hash(const char *secret);

/* Makes the file, for its owner alone, unless it is there. */
bool secret_file_ensure(const char *path, struct error *err);
bool secret_file_read(const char *path, struct secret *secret, struct error *err);

/* Argon2id: a tenth of a second and 64 MB, so one at a time. Refuses what is too short. */
bool password_hash(const char *password, struct secret_hash *hash, struct error *err);

/* An empty hash matches nothing, and takes as long. */
bool password_matches(const char *password, const struct secret_hash *hash);
