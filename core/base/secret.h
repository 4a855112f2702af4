/* Generates random secrets, and hashes secrets and passwords so that only the hashes need to be
 * stored. */
#pragma once

#include "core/base/error.h"

enum { PASSWORD_MAX_BYTES = 1024 };

/* 256 random bits in hexadecimal, which needs no quoting anywhere. */
struct secret {
    char text[65];
};

struct secret_hash {
    char text[128];
};

struct secret secret_new(void);

/* A random secret needs neither a slow hash nor a salt of its own, so it can be looked up by its
 * hash. The hash has the format of mosquitto's password file, so that one token serves both HTTP
 * and MQTT. */
struct secret_hash secret_hash(const char *secret);

/* Creates the file with a new secret, readable only by its owner, unless the file exists. */
bool secret_file_ensure(const char *path, struct error *err);
bool secret_file_read(const char *path, struct secret *secret, struct error *err);

/* Hashes with Argon2id, which takes a tenth of a second and 64 MB, so threads take turns. Fails if
 * the password is too short. */
bool password_hash(const char *password, struct secret_hash *hash, struct error *err);

/* An empty hash matches no password, but takes as long to check as a real hash. */
bool password_matches(const char *password, const struct secret_hash *hash);
