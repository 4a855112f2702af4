#include "core/mesh/key.h"

#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/text.h"

bool mesh_key_read(const char *path, struct mesh_key *key, struct error *err)
{
    struct buffer text = { 0 };
    size_t length = 0;
    bool ok = sodium_init() >= 0 && file_read(path, 1024, &text, err);
    size_t mark = text_mark_length(text.data, text.length);

    if (ok && (sodium_hex2bin(key->bytes, sizeof key->bytes, text.data + mark, text.length - mark,
                              " \r\n", &length, NULL) != 0 ||
               length != sizeof key->bytes)) {
        ok = FAIL(err, ERROR_INVALID, "bad_key", "%s must hold 64 hexadecimal digits", path);
    }
    buffer_free(&text);
    return ok;
}

bool mesh_key_ensure(const char *path, struct error *err)
{
    struct mesh_key key;
    char digits[2 * sizeof key.bytes + 1];

    if (access(path, F_OK) == 0) {
        return true;
    }
    randombytes_buf(key.bytes, sizeof key.bytes);
    sodium_bin2hex(digits, sizeof digits, key.bytes, sizeof key.bytes);

    mode_t usual = umask(S_IRWXG | S_IRWXO);
    bool ok = file_replace_durably(path, digits, err);
    umask(usual);
    return ok;
}
