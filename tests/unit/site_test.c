#include "core/base/buffer.h"
#include "core/formats/site.h"
#include "tests/unit/unit.h"

static void assert_reads_as_clean(const char *text, size_t skip_count)
{
    struct site site = { 0 };
    struct error err;

    assert_succeeds(site_read("Site.CSV", text, strlen(text), &site, &err), err);
    assert_int_equal(site.point_count, 2);
    assert_int_equal(site.skip_count, skip_count);
    assert_int_equal(site.points[1].id, 7);
    assert_string_equal(site.points[1].name, "Torre, ñ");
    assert_near(site.points[1].place.latitude_deg, 37.25, 0);
    assert_near(site.points[1].place.longitude_deg, -2.5, 0);
    site_free(&site);
}

static void assert_refused(const char *name, const char *text, const char *reason)
{
    struct site site = { 0 };
    struct error err;

    assert_false(site_read(name, text, strlen(text), &site, &err));
    assert_contains(err.message, reason);
    site_free(&site);
}

TEST(a_file_as_people_save_it_reads_as_a_clean_one)
{
    assert_reads_as_clean("id,name,latitude,longitude\n1,A,1,2\n7,\"Torre, ñ\",37.25,-2.5\n", 0);
    assert_reads_as_clean("\xEF\xBB\xBFID;Nombre;Latitud;Longitud\r\n1;A;1;2\r\n;;;\r\n"
                          "7;Torre, ñ;37,25;-2,5\r\n",
                          0);
    assert_reads_as_clean("Lon (deg)\tLat (deg)\tnote\tName\tPoint ID\r2\t1\t\tA\t1\r\r"
                          " −2.5 \t+37.25\t5\" pipe\tTorre, ñ\t7.0",
                          0);
    assert_reads_as_clean("Plant 4, north field\n\nid,name,lat,lng,\n1,A,1,2,\nid,name,lat,lng\n"
                          "7,\"Torre, ñ\",\"37,25\",\"-2,5\"\nTotal: 2\n",
                          3);
}

TEST(what_is_wrong_or_ambiguous_is_refused_with_its_line)
{
    assert_refused("a.csv", "", "no line names a latitude");
    assert_refused("a.csv", "37.1,-2.3\n", "no line names a latitude");
    assert_refused("a.csv", "lat,lon\n", "no points");
    assert_refused("a.csv", "lat,lon,latitude\n1,2,3\n", "line 1: two columns give the latitude");
    assert_refused("a.csv", "lat,lon\r\n1,2\r\n137,2\r\n", "line 3: the latitude 137 is not from");
    assert_refused("a.csv", "lat,lon\n4105000,557000\n", "WGS 84 degrees");
    assert_refused("a.csv", "lat,lon\n1,\n", "line 2: the longitude ''");
    assert_refused("a.csv", "lat,lon\nnan,0x10\n", "line 2: the latitude 'nan'");
    assert_refused("a.csv", "lat,lon\n37,1,-2,3\n", "line 2 has more cells");
    assert_refused("a.csv", "id,lat,lon\n1,1,1\n2,2,2\n1,3,3\n", "line 4: id 1 is also on line 2");
    assert_refused("a.csv", "id,lat,lon\nA1,1,1\n", "line 2: the id 'A1'");
    assert_refused("a.csv",
                   "name,lat,lon\nA,1,1\nEspa\xF1"
                   "a,2,2\n",
                   "line 3 is not UTF-8");
    assert_refused("a.csv", "lat,lon,note\n1,1,\"open\n2,2,x\n", "line 2: a quote is never closed");
    assert_refused("a.xlsx", "lat,lon\n1,1\n", "'a.xlsx' is none of those");
}

TEST(a_site_has_up_to_100000_points)
{
    struct buffer text = { 0 };
    struct site site = { 0 };
    struct error err;

    buffer_append_text(&text, "lat,lon\n");
    for (int i = 0; i < SITE_MAX_POINTS; i++) {
        buffer_append_text(&text, "1,2\n");
    }
    assert_succeeds(site_read("a.csv", text.data, text.length, &site, &err), err);
    buffer_append_text(&text, "1,2\n");
    assert_refused("a.csv", text.data, "more than 100000 points");
    site_free(&site);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_as_people_save_it_reads_as_a_clean_one),
        cmocka_unit_test(what_is_wrong_or_ambiguous_is_refused_with_its_line),
        cmocka_unit_test(a_site_has_up_to_100000_points),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
