-- The original of each reference, and what it was made from.
CREATE TABLE originals (
    reference TEXT PRIMARY KEY,
    category TEXT NOT NULL,
    source_sha256 TEXT NOT NULL,
    recipe TEXT NOT NULL,
    stimulus TEXT NOT NULL,
    crop_left INTEGER NOT NULL,
    crop_top INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL
);

-- A reference's rows arrive together, the condition 'original' among them.
CREATE TABLE conditions (
    reference TEXT NOT NULL REFERENCES originals ON DELETE CASCADE,
    condition TEXT NOT NULL,
    stimulus TEXT NOT NULL,
    codec TEXT,
    level INTEGER,
    target REAL,
    setting INTEGER,
    bytes INTEGER,
    encoder TEXT,
    same_as TEXT, -- set on a duplicate, which is never shown
    PRIMARY KEY (reference, condition)
);

CREATE TABLE scores (
    reference TEXT NOT NULL,
    condition TEXT NOT NULL,
    metric TEXT NOT NULL,
    score REAL NOT NULL,
    PRIMARY KEY (reference, condition, metric),
    FOREIGN KEY (reference, condition) REFERENCES conditions ON DELETE CASCADE
);

CREATE TABLE sessions (
    session TEXT PRIMARY KEY,
    observer TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    started_at REAL NOT NULL,
    viewing TEXT NOT NULL -- JSON
);

-- a is shown on the left. An undo makes a new trial, so that no answer is ever overwritten.
CREATE TABLE trials (
    number INTEGER PRIMARY KEY,
    trial TEXT NOT NULL UNIQUE,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    reference TEXT NOT NULL,
    a TEXT NOT NULL,
    b TEXT NOT NULL,
    redo_of TEXT UNIQUE REFERENCES trials (trial),
    answered INTEGER NOT NULL DEFAULT 0,
    FOREIGN KEY (reference, a) REFERENCES conditions ON DELETE CASCADE,
    FOREIGN KEY (reference, b) REFERENCES conditions ON DELETE CASCADE
);
CREATE INDEX open_trials ON trials (session, answered);

-- Nothing cascades here: a reference or session that has answers cannot be deleted.
CREATE TABLE answers (
    number INTEGER PRIMARY KEY,
    trial TEXT NOT NULL UNIQUE REFERENCES trials (trial),
    better TEXT NOT NULL CHECK (better IN ('a', 'b', 'tie')),
    simulated INTEGER NOT NULL,
    answered_at REAL NOT NULL,
    telemetry TEXT NOT NULL -- JSON
);

-- The verdict's thresholds when the first answer came, so that the report can say if they were moved.
CREATE TABLE first_thresholds (
    answer INTEGER PRIMARY KEY REFERENCES answers ON DELETE CASCADE,
    thresholds TEXT NOT NULL -- JSON
);

CREATE TRIGGER close_trial AFTER INSERT ON answers
BEGIN
    UPDATE trials SET answered = 1 WHERE trial = NEW.trial;
END;

CREATE VIEW responses AS
SELECT answers.number, trials.trial, reference, a, b, better, observer, session, kind,
       EXISTS (SELECT 1 FROM trials AS redo WHERE redo.redo_of = trials.trial) AS superseded,
       answers.simulated, redo_of, answered_at, telemetry, viewing
FROM answers JOIN trials USING (trial) JOIN sessions USING (session);
