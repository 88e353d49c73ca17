use proptest::prelude::*;

use super::*;

fn points(bytes: &[u8], required: &[Aliases]) -> Result<Vec<[f64; 2]>, Error> {
    let table = Table::parse("f.csv", &decode(bytes), required)?;
    let (x, y) = (table.require(&["x"])?, table.require(&["y", "pos_y"])?);
    table.rows().map(|row| Ok([row.number(x)?, row.number(y)?])).collect()
}

#[test]
fn files_as_people_save_them_read_alike() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let files: [&[u8]; 10] = [
        b"```csv\nx,y\n1.5,-2\n1234.5,4\n```\n",
        b"x,y\n1.5,-2\n1234.5,4\n",
        b"\xef\xbb\xbfY;X\r\n-2;1,5\r\n;\r\n4;1.234,5\r\n",
        b"Caf\xe9 walk, day 1,\r\rX (m),Pos Y,\r1.5,-2,\r\"1,234.5\",4,\r",
        b"sep=|\nx|y\n1.5|-2\nx|y\n1234.5|4",
        b"# made by a script\n  x    y\n  1.5 -2\n# a pause\n1234.5  4\n",
        b"x, y\n\"1,5\", -2\n\"1234,5\", 4\n",
        "x\ty\n1,5\t−2\n1\u{a0}234,5\t4,0\n".as_bytes(),
        b"Walk,\nx,y\n1.5e0,-2\n\n\n1234.5,+4\n",
        &utf16("\u{feff}x\ty\r\n1.5\t-2\r\n1234.5\t4\r\n"),
    ];
    for file in files {
        for required in [&[&["x"][..]][..], &[]] {
            let read = points(file, required);
            assert_eq!(read, Ok(vec![[1.5, -2.0], [1234.5, 4.0]]), "{}", decode(file));
        }
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (file, expected) in [
        ("Title\nx,y\n1,2\n\n\n3,nan\n", "f.csv, line 6: `nan` in column `y` is not a finite"),
        ("x,y\n1\n", "f.csv, line 2: column `y` is empty"),
        ("x,y\n1,5,2,5\n", "f.csv, line 2: it has 4 cells"),
        ("x,y,n\n1,2,\n3,4,\"a\n5,6,\n", "f.csv, line 3: a quote opens here"),
        ("x,y,n\n1,2,\"a\n5,6,b\n7,8,c\"\n", "f.csv, line 2: a quote opens here"),
        ("x,y\n1,#DIV/0!\n", "f.csv, line 2: `#DIV/0!` in column `y` is a spreadsheet's"),
        ("x\ty\n1,234\t2\n", "f.csv, line 2: `1,234` in column `x` could have a decimal comma"),
        ("x;y\n1.2.3;2\n", "f.csv, line 2: `1.2.3` in column `x` is not"),
        ("x,X,y\n1,2,3\n", "f.csv: two columns are named `x`"),
        ("a,b\n1,2\n", "f.csv: it needs a header line that names the columns `x`"),
        ("\n", "f.csv: it is empty"),
    ] {
        let error = points(file.as_bytes(), &[&["x"]]).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn only_the_columns_in_use_decide_how_numbers_are_read() {
    for file in ["x,y,note\n12.345,2,\"1,2\"\n", "x;y;date\n12,345;2;25.12\n"] {
        assert_eq!(points(file.as_bytes(), &[]), Ok(vec![[12.345, 2.0]]), "{file}");
    }
    let table = Table::parse("f", "x\ty\n1.234\t2,5\n", &[]).unwrap();
    assert_eq!(table.rows().next().unwrap().number_among(0, &[0, 1]), Ok(1234.0));
}

#[test]
fn bare_numbers_beside_groups_of_three_show_a_thousands_mark() {
    for (file, x) in [
        ("x;y\n1.030;1\n998;1\n", 1030.0),
        ("x,y\n\"1,030\",1\n-998,1\n", 1030.0),
        ("x,y\n1.030,1\n0,1\n", 1.03),
        ("x,y\n1.031,1\n998,1\n", 1.031),
        ("x,y\n1.030,1\n998,1\n2.5,1\n", 1.03),
    ] {
        assert_eq!(points(file.as_bytes(), &[]).unwrap()[0][0], x, "{file}");
    }
}

#[test]
fn a_table_of_too_many_rows_is_refused_before_it_is_read() {
    let text = format!("x,y\n\"{}", "1,2\n".repeat(MAX_ROWS));
    assert!(Table::parse("f", &text, &[]).unwrap_err().to_string().contains("6 million lines"));
}

#[test]
fn every_line_that_is_left_out_is_told() {
    let text = "Walk\nwho,x,y\nA,1,1\n# rest\nA,2,\"two\nlines\"\nwho,x,y\nTotal,3,1\n,,\n";
    let table = Table::parse("f", text, &[&["x"]]).unwrap();
    assert_eq!(Vec::from_iter(table.rows().map(|row| row.line())), [3, 5]);
    let lines = table.notes().iter().map(|note| note.split(' ').nth(1).unwrap());
    assert_eq!(Vec::from_iter(lines), ["4", "7", "8", "1"]);
    let named = Table::parse("f", &format!("who,x\n{}", "Sum,1\n".repeat(5)), &[]).unwrap();
    assert_eq!((named.rows().len(), named.notes().len()), (5, 0));
}

#[test]
fn latin_letters_read_alike_in_each_encoding() {
    let text = "player;note\nZoë;café 5°\nJosé;Müller\n";
    let latin = Vec::from_iter(text.chars().map(|letter| letter as u8));
    let big = Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes));
    for bytes in [text.as_bytes(), &latin, &[b"\xfe\xff", &big[..]].concat()] {
        assert_eq!(decode(bytes), text);
    }
}

#[test]
fn a_bare_list_of_numbers_has_no_header() {
    for (text, header) in [("3\n4\n", 0), ("My log\naction\n3\n4.0\n", 1)] {
        let table = Table::parse("f", text, &[]).unwrap();
        let values: Vec<i64> = table.rows().map(|row| row.integer(0).unwrap()).collect();
        assert_eq!((table.header().len(), values), (header, vec![3, 4]));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_finite_numbers_or_an_error(text in "[xy0-9,;.\"#e −\n\t-]{0,40}") {
        let read = points(format!("x;y\n{text}").as_bytes(), &[]).unwrap_or_default();
        prop_assert!(read.iter().flatten().all(|value| value.is_finite()));
    }
}
