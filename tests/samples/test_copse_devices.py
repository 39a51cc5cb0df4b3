import re

from sample_case import SampleCase, main

MARKED_ROW = re.compile(r"^\* +(\d+) +(?:gpu|cpu|other) +(?:coarse|fine)", re.MULTILINE)


class CopseDevices(SampleCase):
    def test_one_device_is_marked_and_its_number_selects_it(self) -> None:
        marked = MARKED_ROW.findall(self.succeed().out)
        self.assertEqual(len(marked), 1)
        self.assertEqual(MARKED_ROW.findall(self.succeed("--device", marked[0]).out), marked)

    def test_the_table_is_printed_even_if_nothing_matches(self) -> None:
        outcome = self.launch(variables={"COPSE_DEVICE": "abacus"})
        self.assertEqual(outcome.status, 1)
        self.assertIn("abacus", outcome.err)
        self.assertIn("work-group", outcome.out)
        self.assertNotRegex(outcome.out, MARKED_ROW)


if __name__ == "__main__":
    main()
