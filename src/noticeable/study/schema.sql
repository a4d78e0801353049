-- What is shown ------------------------------------------------------------------------------------

-- The original of each reference, and what it was made from.
CREATE TABLE originals (
    reference TEXT PRIMARY KEY,
    category TEXT NOT NULL,
    source TEXT, -- relative to the study; NULL where the encodes came ready-made
    source_sha256 TEXT NOT NULL,
    recipe TEXT NOT NULL,
    stimulus TEXT NOT NULL,
    crop_left INTEGER NOT NULL,
    crop_top INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    luminance_scale REAL
);

-- The researcher's choices. They outlive an original that is made again.
CREATE TABLE choices (
    reference TEXT PRIMARY KEY,
    accepted INTEGER,
    category TEXT,
    crop_left INTEGER,
    crop_top INTEGER
);

CREATE VIEW listed AS
SELECT reference, coalesce(choices.category, originals.category) AS category,
       accepted IS NOT 0 AS included, originals.crop_left, originals.crop_top, width, height, luminance_scale
FROM originals LEFT JOIN choices USING (reference);

-- A reference's rows arrive together, the condition 'original' among them.
CREATE TABLE conditions (
    reference TEXT NOT NULL REFERENCES originals ON DELETE CASCADE,
    condition TEXT NOT NULL,
    stimulus TEXT NOT NULL,
    codec TEXT,
    level INTEGER,
    target REAL,
    setting NUMERIC, -- a manifest's may be text
    bytes INTEGER,
    bpp REAL,
    encoder TEXT,
    same_as TEXT, -- set on a duplicate, which is never shown
    PRIMARY KEY (reference, condition)
);

CREATE TABLE boosted (
    reference TEXT NOT NULL,
    condition TEXT NOT NULL,
    recipe TEXT NOT NULL,
    stimulus TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    flashes INTEGER NOT NULL, -- it exceeds the flash thresholds
    PRIMARY KEY (reference, condition),
    FOREIGN KEY (reference, condition) REFERENCES conditions ON DELETE CASCADE
);

CREATE TABLE scores (
    reference TEXT NOT NULL,
    condition TEXT NOT NULL,
    metric TEXT NOT NULL,
    supplied INTEGER NOT NULL, -- by a manifest, and not yet multiplied by its factor
    basis TEXT, -- the viewing that it depends on, or for a supplied one, the check that it passed
    score REAL, -- NULL where a manifest gives none
    PRIMARY KEY (reference, condition, metric, supplied),
    FOREIGN KEY (reference, condition) REFERENCES conditions ON DELETE CASCADE
);

-- What is asked ------------------------------------------------------------------------------------

-- The batches of a fixed design, each to be answered by several observers.
CREATE TABLE designs (
    design INTEGER PRIMARY KEY,
    protocol TEXT NOT NULL,
    size INTEGER NOT NULL,
    items TEXT NOT NULL -- JSON: the kind, reference, a and b of each trial
);
CREATE INDEX protocols_designs ON designs (protocol, size);

-- The references that a protocol's designs were laid for. One that is made again loses its row.
CREATE TABLE covered (
    protocol TEXT NOT NULL,
    reference TEXT NOT NULL REFERENCES originals ON DELETE CASCADE,
    PRIMARY KEY (protocol, reference)
);

CREATE TABLE observers (
    observer TEXT PRIMARY KEY,
    participant TEXT UNIQUE, -- a keyed hash of the id that a crowd platform gave
    laboratory TEXT,
    simulated INTEGER NOT NULL,
    consented_at REAL,
    ending TEXT -- what they were told at the end, with its code
);

CREATE TABLE sessions (
    number INTEGER PRIMARY KEY,
    session TEXT NOT NULL UNIQUE,
    observer TEXT NOT NULL REFERENCES observers ON DELETE CASCADE,
    flicker INTEGER NOT NULL, -- whether it may be asked boosted trials
    paused INTEGER NOT NULL DEFAULT 0, -- after a run of faults
    started_at REAL NOT NULL,
    viewing TEXT NOT NULL -- JSON
);
CREATE INDEX observers_sessions ON sessions (observer);

-- One observer's run of trials in one protocol.
CREATE TABLE batches (
    batch INTEGER PRIMARY KEY,
    observer TEXT NOT NULL REFERENCES observers ON DELETE CASCADE,
    stage TEXT NOT NULL CHECK (stage IN ('training', 'qualifier', 'main')),
    protocol TEXT NOT NULL,
    design INTEGER REFERENCES designs,
    size INTEGER NOT NULL,
    answered INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0, -- trials with an obvious answer
    state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'kept', 'dropped', 'failed')),
    active_at REAL NOT NULL
);
CREATE INDEX observers_batches ON batches (observer, state);
CREATE INDEX designs_batches ON batches (design, state, active_at);

-- a is shown on the left, or alone. Asking again makes a new trial, so that no answer is ever overwritten.
CREATE TABLE trials (
    number INTEGER PRIMARY KEY,
    trial TEXT UNIQUE, -- drawn as late as can be: a whole batch of ids would touch the index all over
    batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    session TEXT REFERENCES sessions (session) ON DELETE CASCADE, -- NULL until it is handed out
    position REAL NOT NULL,
    kind TEXT NOT NULL,
    reference TEXT NOT NULL,
    a TEXT NOT NULL,
    b TEXT,
    track TEXT, -- the threshold that a staircase seeks
    redo_of TEXT REFERENCES trials (trial),
    answered INTEGER NOT NULL DEFAULT 0,
    -- Set on the copy that a session keeps of a trial that went to another, since it may yet answer.
    copy_of INTEGER REFERENCES trials ON DELETE CASCADE,
    FOREIGN KEY (reference, a) REFERENCES conditions ON DELETE CASCADE,
    FOREIGN KEY (reference, b) REFERENCES conditions ON DELETE CASCADE
);
CREATE UNIQUE INDEX redone_trials ON trials (redo_of) WHERE redo_of NOT NULL;
CREATE INDEX copied_trials ON trials (copy_of) WHERE copy_of NOT NULL;
CREATE INDEX sessions_trials ON trials (session, answered) WHERE session NOT NULL;
CREATE INDEX batches_trials ON trials (batch, answered, position);

-- What was answered --------------------------------------------------------------------------------

-- Nothing cascades here: a reference, batch or session that has answers cannot be deleted.
CREATE TABLE answers (
    number INTEGER PRIMARY KEY,
    trial TEXT NOT NULL UNIQUE REFERENCES trials (trial),
    better TEXT CHECK (better IN ('a', 'b', 'tie')),
    rating INTEGER,
    fault TEXT, -- why it does not count
    simulated INTEGER NOT NULL,
    answered_at REAL NOT NULL,
    telemetry TEXT NOT NULL -- JSON
);

-- The settings when the first answer came: its meaning, and the verdict's thresholds.
CREATE TABLE first_settings (
    one INTEGER PRIMARY KEY CHECK (one = 1),
    meaning TEXT NOT NULL, -- JSON
    thresholds TEXT NOT NULL -- JSON
);

CREATE TRIGGER close_trial AFTER INSERT ON answers
BEGIN
    UPDATE trials SET answered = 1 WHERE trial = NEW.trial;
END;

CREATE VIEW responses AS
SELECT answers.number, trials.trial, reference, a, b, better, rating, batches.observer,
       sessions.number AS session, batch, stage, protocol, design, kind, track, fault,
       fault IS NOT NULL OR EXISTS (SELECT 1 FROM trials AS redo WHERE redo.redo_of = trials.trial) AS superseded,
       answers.simulated, redo_of, answered_at, telemetry, viewing
FROM answers JOIN trials USING (trial) JOIN batches USING (batch)
JOIN sessions ON sessions.session = trials.session;
