/* The geotag tables: their columns, their angles, and the files that their rows name. */
#include "core/formats/geotags.h"

#include "tests/support/unit.h"

struct shot {
    int drone_id, time_s, image_index;
    double roll_deg, pitch_deg, yaw_deg;
    const char *file;
};

#define SHOTS(...) ((const struct shot[]){ __VA_ARGS__, { 0 } })
#define DOWN(drone, time, index)                                                                   \
    {                                                                                              \
        drone, time, index, .pitch_deg = -90                                                       \
    }

/* Returns the table, or the reason why it is refused. */
static const char *table_of(const struct shot *shots, enum geotag_format format, const char *first)
{
    static struct buffer output;
    static struct error err;
    struct geotags table = { 0 };

    for (const struct shot *shot = shots; shot->drone_id; shot++) {
        json_t *row = json_pack(
            "{s:i, s:i, s:i, s:s*, s:{s:f, s:f, s:f}, s:{s:f, s:f, s:f}}", "droneId",
            shot->drone_id, "time", 1000 * shot->time_s, "imageIndex", shot->image_index, "file",
            shot->file, "position", "latitude", 37.5, "longitude", -2.25, "altitude", 540.0,
            "attitude", "roll", shot->roll_deg, "pitch", shot->pitch_deg, "yaw", shot->yaw_deg);
        geotags_add(&table, row);
        json_decref(row);
    }
    output.length = 0;
    bool ok = geotags_write(&table, format, first, &output, &err);
    geotags_free(&table);
    return ok ? output.data : err.message;
}

/* The first cell of each row. */
static const char *names_of(const struct shot *shots, const char *first)
{
    static struct buffer names;

    names.length = 0;
    for (const char *row = strchr(table_of(shots, GEOTAGS_ODM, first), '\n'); row && row[1];
         row = strchr(row + 1, '\n')) {
        buffer_append(&names, row + 1, strcspn(row + 1, " ") + 1);
    }
    return names.length ? names.data : "";
}

TEST(each_format_has_its_own_order_of_columns)
{
    const struct shot *shots = SHOTS({ 1, 1, 7, .pitch_deg = -90, .yaw_deg = 270 });

    assert_string_equal(table_of(shots, GEOTAGS_ODM, NULL),
                        "EPSG:4326\n"
                        "drone1-00001.jpg -2.2500000 37.5000000 540.00 270.00 0.00 0.00\n");
    assert_string_equal(table_of(shots, GEOTAGS_CSV, NULL),
                        "#image,latitude,longitude,altitude,yaw,pitch,roll\r\n"
                        "drone1-00001.jpg,37.5000000,-2.2500000,540.00,270.00,0.00,0.00\r\n");
}

TEST(angles_are_counted_from_straight_down)
{
    assert_contains(
        table_of(SHOTS({ 1, 1, 1, .pitch_deg = -60, .yaw_deg = 45 }), GEOTAGS_ODM, NULL),
        " 45.00 30.00 0.00\n");
    assert_contains(table_of(SHOTS({ 1, 1, 1, .yaw_deg = 200 }), GEOTAGS_ODM, NULL),
                    " 200.00 90.00 0.00\n");
    assert_contains(table_of(SHOTS({ 1, 1, 1, 8, -90, .yaw_deg = 90 }), GEOTAGS_ODM, NULL),
                    " 90.00 0.00 8.00\n");
}

TEST(names_follow_the_card_across_a_gap_and_a_reboot)
{
    const struct shot *shots = SHOTS(DOWN(1, 9, 1), DOWN(1, 1, 5), DOWN(1, 2, 6), DOWN(1, 3, 8));

    assert_string_equal(names_of(shots, "DSC00042.JPG"),
                        "DSC00042.JPG DSC00043.JPG DSC00045.JPG DSC00046.JPG ");
    assert_string_equal(names_of(shots, "DSC09998.JPG"),
                        "DSC09998.JPG DSC09999.JPG DSC00002.JPG DSC00003.JPG ");
    assert_string_equal(names_of(shots, "roof2_98_T.tif"),
                        "roof2_98_T.tif roof2_99_T.tif roof2_101_T.tif roof2_102_T.tif ");
}

TEST(each_drone_has_its_own_series)
{
    const struct shot *shots = SHOTS(DOWN(2, 1, 1), DOWN(1, 2, 1), DOWN(2, 3, 2), DOWN(1, 4, 2));

    assert_string_equal(names_of(shots, "2:b7.jpg"),
                        "drone1-00001.jpg drone1-00002.jpg b7.jpg b8.jpg ");
    assert_contains(table_of(shots, GEOTAGS_ODM, "a1.jpg"), "as ID:NAME");
    assert_contains(table_of(shots, GEOTAGS_ODM, "3:a1.jpg"), "has no shot");
    assert_contains(table_of(shots, GEOTAGS_ODM, "1:a1.jpg,2:a2.jpg"), "would be called a2.jpg");
}

TEST(only_plain_names_reach_a_table)
{
    const struct shot *shots =
        SHOTS({ 1, 1, 1, .file = "IMG_7.JPG" }, { 1, 2, 2, .file = "=A1,b" });

    assert_string_equal(names_of(shots, NULL), "IMG_7.JPG drone1-00002.jpg ");
    assert_string_equal(names_of(shots, "a1.jpg"), "a1.jpg a2.jpg ");
    assert_contains(table_of(shots, GEOTAGS_CSV, "-1+1.jpg"), "only letters");
    assert_contains(table_of(shots, GEOTAGS_CSV, "photo.jp2"), "needs a number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_has_its_own_order_of_columns),
        cmocka_unit_test(angles_are_counted_from_straight_down),
        cmocka_unit_test(names_follow_the_card_across_a_gap_and_a_reboot),
        cmocka_unit_test(each_drone_has_its_own_series),
        cmocka_unit_test(only_plain_names_reach_a_table),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
