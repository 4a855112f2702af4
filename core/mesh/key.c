#include "core/mesh/key.h"

#include <sodium.h>

#include "core/base/file.h"
#include "core/base/text.h"

bool mesh_key_read(const char *path, struct mesh_key *key, struct error *err)
{
    struct buffer text = { 0 };
    size_t length = 0;
    bool ok = sodium_init() >= 0 && file_read(path, 1024, &text, err);
    size_t mark = text_bom_length(text.data, text.length);

    if (ok && (sodium_hex2bin(key->bytes, sizeof key->bytes, text.data + mark, text.length - mark,
                              " \r\n", &length, NULL) != 0 ||
               length != sizeof key->bytes)) {
        ok = FAIL(err, ERROR_INVALID, "bad_key", "%s must hold 64 hexadecimal digits", path);
    }
    buffer_free(&text);
    return ok;
}
