"""Builds platforms' downloads and sheets for made-up students."""

import io
import zipfile

import openpyxl

MOODLE_HEADER = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)


def zipped(files, date=(2026, 4, 11, 9, 0, 0), encoding=None):
    """With `encoding`, the names are written as Windows or macOS writes them: unmarked."""
    buffer = io.BytesIO()
    stand_ins = {}
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, (name, content) in enumerate(files.items()):
            if encoding:
                raw = name.encode(encoding)
                name = f"<{number}>".ljust(len(raw), "~")
                stand_ins[name.encode()] = raw
            archive.writestr(zipfile.ZipInfo(name, date), content)
    data = buffer.getvalue()
    for stand_in, raw in stand_ins.items():
        data = data.replace(stand_in, raw)
    return data


def workbook(rows, change=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if change:
        change(book)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def moodle(*students):
    return {
        f"{name}_{number}_assignsubmission_file/x.ipynb": work for name, number, work in students
    }


def worksheet(*students, maximum="10.00"):
    rows = [
        f'Participant {number},"{name}",{email},Submitted,,{maximum},"{time}",-,'
        for name, number, email, time in students
    ]
    return "\ufeff" + "\n".join([MOODLE_HEADER, *rows, ""])


def report_list(change=None):
    labels = [
        "内部コースID",
        "ロール",
        "ユーザID",
        "学籍番号",
        "氏名",
        "合計点",
        "講評",
        "提出日時",
    ]
    return workbook(
        [
            *[["# 説明"]] * 6,
            [f"# {label}" for label in labels],
            [1, "担当教員", "t1", None, "架空 先生"],
            [1, "履修生", "u1", "00123", "山田 太郎", None, "よい", "2026-04-10 23:30:00"],
            [1, "履修生", "u2", "00124", "佐藤 花子"],
            ["#end"],
        ],
        change,
    )
