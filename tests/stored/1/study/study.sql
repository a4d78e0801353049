BEGIN TRANSACTION;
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
INSERT INTO "answers" VALUES(1,'af1fa95b7f86589578df43e4','b',NULL,NULL,1,1.79889087358671927456e+09,'{}');
INSERT INTO "answers" VALUES(2,'2f61c62379627cc124d44618','a',NULL,NULL,1,1.79889087358721184734e+09,'{}');
INSERT INTO "answers" VALUES(3,'1c441ae614a7b8d92a9219af','a',NULL,NULL,1,1.79889087358755326269e+09,'{}');
INSERT INTO "answers" VALUES(4,'a2e2256f5544f250b916639c','a',NULL,NULL,1,1.79889087358788824083e+09,'{}');
INSERT INTO "answers" VALUES(5,'ba4d16cee68320eba68e778c','b',NULL,NULL,1,1.79889087358818149566e+09,'{}');
INSERT INTO "answers" VALUES(6,'9d49a59c7f1e5b7e7af4fbd3','b',NULL,NULL,1,1.79889087358849501614e+09,'{}');
INSERT INTO "answers" VALUES(7,'f7ee153d6c05a8cdd2b7b0f7','a',NULL,NULL,1,1.79889087358880901332e+09,'{}');
INSERT INTO "answers" VALUES(8,'d11898149ec443fe2219ef51','b',NULL,NULL,1,1.79889087358905839925e+09,'{}');
INSERT INTO "answers" VALUES(9,'fd557ed6f1738db4507a4a86','a',NULL,NULL,1,1.79889087359127521513e+09,'{}');
INSERT INTO "answers" VALUES(10,'3df58f462709948525e6c6cf','b',NULL,NULL,1,1.79889087359159064293e+09,'{}');
INSERT INTO "answers" VALUES(11,'6fd7493c93e977d9846e1737','b',NULL,NULL,1,1.79889087359187531465e+09,'{}');
INSERT INTO "answers" VALUES(12,'064621e50608f2add035fd96','b',NULL,NULL,1,1.79889087359218549731e+09,'{}');
INSERT INTO "answers" VALUES(13,'907444d374ca23f341525f6b','a',NULL,NULL,1,1.79889087359254670143e+09,'{}');
INSERT INTO "answers" VALUES(14,'72e4669441377446811a5873','b',NULL,NULL,1,1.7988908735928208828e+09,'{}');
INSERT INTO "answers" VALUES(15,'c5a91e7e50d705a99a7925a4','a',NULL,NULL,1,1.79889087359308218953e+09,'{}');
INSERT INTO "answers" VALUES(16,'f1c00affcdfa41b3d0a8bcea','a',NULL,NULL,1,1.79889087359335041044e+09,'{}');
INSERT INTO "answers" VALUES(17,'0d8682fb5a5a17cb9a707c5b','b',NULL,NULL,1,1.79889087359364414214e+09,'{}');
INSERT INTO "answers" VALUES(18,'70651615f5f30653865adf9c','b',NULL,NULL,1,1.79889087359390878679e+09,'{}');
INSERT INTO "answers" VALUES(19,'9f8f871d749b877c0c874a96','a',NULL,NULL,1,1798890873.59418,'{}');
INSERT INTO "answers" VALUES(20,'075651a13649d455020157d8','b',NULL,NULL,1,1.79889087359449291233e+09,'{}');
INSERT INTO "answers" VALUES(21,'0eabbc302d95373e5e462604','a',NULL,NULL,1,1.79889087359478449818e+09,'{}');
INSERT INTO "answers" VALUES(22,'b2e042bb7fbe62455283fc1d','a',NULL,NULL,1,1.79889087359504747393e+09,'{}');
INSERT INTO "answers" VALUES(23,'08b690b4141a703838563f5f','b',NULL,NULL,1,1.79889087359529948229e+09,'{}');
INSERT INTO "answers" VALUES(24,'38ca69cb80b1a42bdd162155','a',NULL,NULL,1,1.79889087359559321404e+09,'{}');
INSERT INTO "answers" VALUES(25,'18ee166d43aedfd045d8eb0f','a',NULL,NULL,1,1.79889087359585070607e+09,'{}');
INSERT INTO "answers" VALUES(26,'0d6ac11963747ac8fabf7725','b',NULL,NULL,1,1.79889087359610080722e+09,'{}');
INSERT INTO "answers" VALUES(27,'5f6cf6da068b9ab2478b0138','a',NULL,NULL,1,1.79889087359638071058e+09,'{}');
INSERT INTO "answers" VALUES(28,'b175940bc4cb2ed169e2e892','a',NULL,NULL,1,1.79889087359668660166e+09,'{}');
INSERT INTO "answers" VALUES(29,'fd595ba232cff6e89ec1bfef','b',NULL,NULL,1,1.79889087359693765639e+09,'{}');
INSERT INTO "answers" VALUES(30,'ad32c18858d8279aec163bae','a',NULL,NULL,1,1.79889087359718203543e+09,'{}');
INSERT INTO "answers" VALUES(31,'ff75f112e899d506328bdb1f','a',NULL,NULL,1,1.79889087359746575357e+09,'{}');
INSERT INTO "answers" VALUES(32,'b05a8fa225e3423080fe389b','b',NULL,NULL,1,1.79889087359772348404e+09,'{}');
INSERT INTO "answers" VALUES(33,'5f8680d41fa77193d65ca41e','a',NULL,NULL,1,1.79889087359797573096e+09,'{}');
INSERT INTO "answers" VALUES(34,'d54c2664b1a16e17be7dc15e','a',NULL,NULL,1,1.79889087359823799132e+09,'{}');
INSERT INTO "answers" VALUES(35,'15d476d5a12303fb3433b51d','tie',NULL,NULL,1,1.79889087359854602811e+09,'{}');
INSERT INTO "answers" VALUES(36,'13fd50094452029b77f88905','b',NULL,NULL,1,1.79889087359880089759e+09,'{}');
INSERT INTO "answers" VALUES(37,'64b6d031412506f6fd437ff8','b',NULL,NULL,1,1.79889087359904932972e+09,'{}');
INSERT INTO "answers" VALUES(38,'2a525a2f7b46d6b7fa97b71f','a',NULL,NULL,1,1.79889087359929800038e+09,'{}');
INSERT INTO "answers" VALUES(39,'890eaf7a9a57e83551d826ba','b',NULL,NULL,1,1.79889087359957194327e+09,'{}');
INSERT INTO "answers" VALUES(40,'9bbafdcc6642a30ff835ddef','a',NULL,NULL,1,1.7988908735998396873e+09,'{}');
INSERT INTO "answers" VALUES(41,'b4b2e9ad3314d5051d03538b','b',NULL,NULL,1,1.79889087360009813313e+09,'{}');
INSERT INTO "answers" VALUES(42,'155bf56cdaa3df9e1debfb19','b',NULL,NULL,1,1.79889087360032939909e+09,'{}');
INSERT INTO "answers" VALUES(43,'68f670d60c8959a8831f3d40','b',NULL,NULL,1,1.79889087361052036283e+09,'{}');
INSERT INTO "answers" VALUES(44,'220f4627f77e838faac2d9b0','a',NULL,NULL,1,1.7988908736108191013e+09,'{}');
INSERT INTO "answers" VALUES(45,'ca062f03997c3c759bd1d7bd','a',NULL,NULL,1,1.79889087361109018328e+09,'{}');
INSERT INTO "answers" VALUES(46,'042e3e148ea0fe551a2930bd','a',NULL,NULL,1,1.79889087361135911941e+09,'{}');
INSERT INTO "answers" VALUES(47,'f0c3b20bca85588b93f5e747','b',NULL,NULL,1,1.79889087361163568495e+09,'{}');
INSERT INTO "answers" VALUES(48,'a4b78422a12f793d975a1dc3','b',NULL,NULL,1,1.79889087361191630362e+09,'{}');
INSERT INTO "answers" VALUES(49,'d74800f41b05597b5b742b5a','a',NULL,NULL,1,1.79889087361220335959e+09,'{}');
INSERT INTO "answers" VALUES(50,'b2d9319ced5db2494c2b64ac','a',NULL,NULL,1,1.79889087361248016351e+09,'{}');
INSERT INTO "answers" VALUES(51,'049cf45b2d701c97aa6b68f2','a',NULL,NULL,1,1.79889087361273789398e+09,'{}');
INSERT INTO "answers" VALUES(52,'7c6956e49d4c3da234f590da','a',NULL,NULL,1,1.7988908736129901409e+09,'{}');
INSERT INTO "answers" VALUES(53,'64e4fe9e9450e1216fd432b7','b',NULL,NULL,1,1.79889087361323928831e+09,'{}');
INSERT INTO "answers" VALUES(54,'85a96f4ff718556345c59cbf','a',NULL,NULL,1,1.79889087361350679394e+09,'{}');
INSERT INTO "answers" VALUES(55,'1c4c176adbf832d485fb9ca6','a',NULL,NULL,1,1.79889087361376976965e+09,'{}');
INSERT INTO "answers" VALUES(56,'1c45aa142fe4630089313698','a',NULL,NULL,1,1.79889087361401939389e+09,'{}');
INSERT INTO "answers" VALUES(57,'b7323b31af50d6b275599b55','b',NULL,NULL,1,1.7988908736142709255e+09,'{}');
INSERT INTO "answers" VALUES(58,'04fdfa28515d4a3d46f01c39','b',NULL,NULL,1,1798890873.61457,'{}');
INSERT INTO "answers" VALUES(59,'6f9b2ca339ffb8727114ef60','b',NULL,NULL,1,1.79889087361482501031e+09,'{}');
INSERT INTO "answers" VALUES(60,'f77ed9b550bf1be003887cac','a',NULL,NULL,1,1.79889087361507987979e+09,'{}');
INSERT INTO "answers" VALUES(61,'0a5f729107b3e1dfad89166a','tie',NULL,NULL,1,1.79889087361532831188e+09,'{}');
INSERT INTO "answers" VALUES(62,'585d130889f9fa6617f526df','b',NULL,NULL,1,1.7988908736155996323e+09,'{}');
INSERT INTO "answers" VALUES(63,'2c1babb305de45913ae5106b','b',NULL,NULL,1,1.79889087361585116387e+09,'{}');
INSERT INTO "answers" VALUES(64,'81f6adc561ab85a9746b81b5','a',NULL,NULL,1,1.79889087361609959596e+09,'{}');
INSERT INTO "answers" VALUES(65,'efc0f90bc7ac692ae3990272','b',NULL,NULL,1,1.79889087361635375021e+09,'{}');
INSERT INTO "answers" VALUES(66,'6bda5a1000b25c42579096b3','a',NULL,NULL,1,1.79889087361662054062e+09,'{}');
INSERT INTO "answers" VALUES(67,'b4255e2836f544724c080f87','a',NULL,NULL,1,1.79889087361686611172e+09,'{}');
INSERT INTO "answers" VALUES(68,'ffc98be22570bd7cd34c75e8','a',NULL,NULL,1,1.79889087361713147163e+09,'{}');
INSERT INTO "answers" VALUES(69,'ab3bb88f10439e9a3f7367c1','b',NULL,NULL,1,1.79889087361738491061e+09,'{}');
INSERT INTO "answers" VALUES(70,'4c88040060a445e28f04f609','b',NULL,NULL,1,1.79889087361766266824e+09,'{}');
INSERT INTO "answers" VALUES(71,'4ff89c7e570f71539a0ce34f','b',NULL,NULL,1,1.79889087361790704728e+09,'{}');
INSERT INTO "answers" VALUES(72,'f7eb75d6e53f86778c6dc30c','a',NULL,NULL,1,1.79889087361815547946e+09,'{}');
INSERT INTO "answers" VALUES(73,'10a11dcfdfc59dd2e51101e0','a',NULL,NULL,1,1.79889087361842966083e+09,'{}');
INSERT INTO "answers" VALUES(74,'efa763f9dd6cfacf1a72466a','b',NULL,NULL,1,1.79889087361870288845e+09,'{}');
INSERT INTO "answers" VALUES(75,'5cda203037906e8c3603daff','b',NULL,NULL,1,1.79889087361896705626e+09,'{}');
INSERT INTO "answers" VALUES(76,'a5a489f6c51a12a2a4ad83fa','a',NULL,NULL,1,1.7988908736192140579e+09,'{}');
INSERT INTO "answers" VALUES(77,'b1185e159d0463d62deebdb9','b',NULL,NULL,1,1.79889087361948227881e+09,'{}');
INSERT INTO "answers" VALUES(78,'82df69213655a0fc714cc503','b',NULL,NULL,1,1.79889087361977267269e+09,'{}');
INSERT INTO "answers" VALUES(79,'9477dd660c8c15f3cb28b3ad','b',NULL,NULL,1,1.79889087362003231049e+09,'{}');
INSERT INTO "answers" VALUES(80,'524de06a2bfcf050f559de00','a',NULL,NULL,1,1.79889087362028861046e+09,'{}');
INSERT INTO "answers" VALUES(81,'748da9367998a8030a8ea2b7','a',NULL,NULL,1,1.79889087362053370477e+09,'{}');
INSERT INTO "answers" VALUES(82,'1b71a519c747c17917b09bda','b',NULL,NULL,1,1.79889087362935757644e+09,'{}');
INSERT INTO "answers" VALUES(83,'60a55346c01cf4e9d860f673','a',NULL,NULL,1,1.79889087362968850139e+09,'{}');
INSERT INTO "answers" VALUES(84,'fd7732df896389279edd4547','b',NULL,NULL,1,1.79889087362999033925e+09,'{}');
INSERT INTO "answers" VALUES(85,'ffcd55ae4db17942d466f08e','a',NULL,NULL,1,1798890873.63028,'{}');
INSERT INTO "answers" VALUES(86,'b5d5585f12c614df68b3b589','b',NULL,NULL,1,1.79889087363061308862e+09,'{}');
INSERT INTO "answers" VALUES(87,'2cea71236574a926b3ba7845','b',NULL,NULL,1,1.79889087363090014459e+09,'{}');
INSERT INTO "answers" VALUES(88,'c7468c0af6f40545c7c3f229','b',NULL,NULL,1,1.79889087363117694852e+09,'{}');
INSERT INTO "answers" VALUES(89,'5616116597f642fd8f77698c','b',NULL,NULL,1,1.79889087363139939311e+09,'{}');
INSERT INTO "answers" VALUES(90,'958ada10e32ecacea1e7ac15','b',NULL,NULL,1,1.7988908736321880818e+09,'{}');
INSERT INTO "answers" VALUES(91,'92c4b232ce73f7bff54d9738','b',NULL,NULL,1,1.79889087363248634339e+09,'{}');
INSERT INTO "answers" VALUES(92,'05eea70f690883621c860202','a',NULL,NULL,1,1798890873.63277,'{}');
INSERT INTO "answers" VALUES(93,'df8a1b191399d064b71e758e','a',NULL,NULL,1,1.79889087363303637502e+09,'{}');
INSERT INTO "answers" VALUES(94,'a66ddd8443b2314a5dccd372','a',NULL,NULL,1,1.79889087363330602651e+09,'{}');
INSERT INTO "answers" VALUES(95,'56208feb291f167df94acdc9','b',NULL,NULL,1,1.79889087363358879086e+09,'{}');
INSERT INTO "answers" VALUES(96,'0d44bb95f655e3b6e9c5e6ad','a',NULL,NULL,1,1.79889087363385581966e+09,'{}');
INSERT INTO "answers" VALUES(97,'a1ed9d3735394c6c58f46a15','b',NULL,NULL,1,1.79889087363411712648e+09,'{}');
INSERT INTO "answers" VALUES(98,'62f84a5e63f45a380ea70bfd','a',NULL,NULL,1,1.7988908736344006061e+09,'{}');
INSERT INTO "answers" VALUES(99,'d573c5ff1d6dcb425180d195','a',NULL,NULL,1,1.79889087363469338419e+09,'{}');
INSERT INTO "answers" VALUES(100,'3309f0c64e0fa52a4380646e','b',NULL,NULL,1,1.79889087363495588306e+09,'{}');
INSERT INTO "answers" VALUES(101,'fe4e2331ebfdc75be573711d','b',NULL,NULL,1,1.79889087363523435597e+09,'{}');
INSERT INTO "answers" VALUES(102,'8cfe581096536dd2668213dd','a',NULL,NULL,1,1.79889087363550686832e+09,'{}');
INSERT INTO "answers" VALUES(103,'67f254da578bb6b311091207','b',NULL,NULL,1,1798890873.63578,'{}');
INSERT INTO "answers" VALUES(104,'b7b52be7d2db9b8688d49c73','b',NULL,NULL,1,1.79889087363603854177e+09,'{}');
INSERT INTO "answers" VALUES(105,'8fcd9fc055b14aadc2d1a133','b',NULL,NULL,1,1.7988908736363456249e+09,'{}');
INSERT INTO "answers" VALUES(106,'99e7701eed1f417f9349e065','a',NULL,NULL,1,1.79889087363663887977e+09,'{}');
INSERT INTO "answers" VALUES(107,'e1a6a8418d270d35bf6518a4','b',NULL,NULL,1,1.79889087363689351086e+09,'{}');
INSERT INTO "answers" VALUES(108,'b428c70aa10b3eff5f98adf2','a',NULL,NULL,1,1.79889087363715744014e+09,'{}');
INSERT INTO "answers" VALUES(109,'589524cc64da44378821989f','b',NULL,NULL,1,1.79889087363741970062e+09,'{}');
INSERT INTO "answers" VALUES(110,'f07c7725ee02c91a202aae32','b',NULL,NULL,1,1.79889087363769555093e+09,'{}');
INSERT INTO "answers" VALUES(111,'c13a5a75edb3c6608193945c','a',NULL,NULL,1,1.79889087363798737522e+09,'{}');
INSERT INTO "answers" VALUES(112,'3e4ce08bb064b5d374d9bd26','a',NULL,NULL,1,1.7988908736382434368e+09,'{}');
INSERT INTO "answers" VALUES(113,'f2a6d01acec71afd3637a398','a',NULL,NULL,1,1.79889087363859057422e+09,'{}');
INSERT INTO "answers" VALUES(114,'592ea5fb481be77cbeacfd25','a',NULL,NULL,1,1.79889087363886356358e+09,'{}');
INSERT INTO "answers" VALUES(115,'3b055c906383e96701cb6ba3','a',NULL,NULL,1,1.79889087363912367817e+09,'{}');
INSERT INTO "answers" VALUES(116,'c8db0fae1662596c1b1aaee0','a',NULL,NULL,1,1.79889087363938975335e+09,'{}');
INSERT INTO "answers" VALUES(117,'953d6f852fecd27ef3cee7ad','a',NULL,NULL,1,1.79889087363969302178e+09,'{}');
INSERT INTO "answers" VALUES(118,'0492c3ea72ac45e341c28c52','a',NULL,NULL,1,1.79889087363996291162e+09,'{}');
INSERT INTO "answers" VALUES(119,'867362d573d2997f82ec88ff','a',NULL,NULL,1,1.79889087364022183415e+09,'{}');
INSERT INTO "answers" VALUES(120,'8a4da77f3b9b93a2059689ab','b',NULL,NULL,1,1.79889087364051866529e+09,'{}');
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
INSERT INTO "batches" VALUES(1,'cd072cd8be6f','qualifier','plain',NULL,8,8,0,'kept',1.79889087358910799031e+09);
INSERT INTO "batches" VALUES(2,'cd072cd8be6f','main','boosted',2,34,34,0,'kept',1.79889087360037255285e+09);
INSERT INTO "batches" VALUES(3,'cd072cd8be6f','main','plain',1,39,39,0,'kept',1.79889087362057828898e+09);
INSERT INTO "batches" VALUES(4,'93869ed24bbb','qualifier','plain',NULL,8,8,0,'kept',1.7988908736314623356e+09);
INSERT INTO "batches" VALUES(5,'93869ed24bbb','main','boosted',2,34,31,1,'open',1.79889087364057397846e+09);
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
INSERT INTO "boosted" VALUES('shapes/1.png','original','(2, 2.0)','21779affcfea86edba6162c6352eb19cb76fafca42fee88fc0339c9064d58f6e',24,16,0);
INSERT INTO "boosted" VALUES('shapes/1.png','jpeg_1','(2, 2.0)','5ff0f6a89af163e7f419e5a95ae5bbce70e1b8b2315a65585f4a19bb1c616aee',24,16,0);
INSERT INTO "boosted" VALUES('shapes/1.png','jpeg_2','(2, 2.0)','81c768ea90a5f2f086ab45a21327279600106e9ec2a3742c667613b5ce859bdb',24,16,0);
INSERT INTO "boosted" VALUES('shapes/1.png','jpeg_3','(2, 2.0)','f264a08f62d36a74006a5b575279806061073a53f687e3f01ee17b41b20d8fa6',24,16,0);
INSERT INTO "boosted" VALUES('shapes/0.png','original','(2, 2.0)','0af40cac6ddfda466da2d160d354105c70c44633e5c5356fa6a63e6db48c274b',24,16,0);
INSERT INTO "boosted" VALUES('shapes/0.png','jpeg_1','(2, 2.0)','f548f210deca4ae92c7a23a5338880e6aac0bfc036687393a07aa4a9e692b408',24,16,0);
INSERT INTO "boosted" VALUES('shapes/0.png','jpeg_2','(2, 2.0)','5a2d45d5dbe17c5598e7e1b00484fe2b12dcc01b0b632a6ba637992a32057a53',24,16,0);
INSERT INTO "boosted" VALUES('shapes/0.png','jpeg_3','(2, 2.0)','2fb0bdae72cc0e823e9727dc725287d7d063ef097f1a30538df360c2af358834',24,16,0);
CREATE TABLE choices (
    reference TEXT PRIMARY KEY,
    accepted INTEGER,
    category TEXT,
    crop_left INTEGER,
    crop_top INTEGER
);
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
INSERT INTO "conditions" VALUES('shapes/0.png','original','38ba66e321fb9c2a006ac6ce5470a50e314aa92d00d494fe57a2ea3eea10fd64',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "conditions" VALUES('shapes/0.png','jpeg_1','c47367d2d8ffda4ec246322b281760364e21888126e865058cd8cb2ab453b24d','jpeg',1,80.0,80,565,1.17708333333333339256e+01,'libjpeg_turbo 3.1.3/8.0: 4:4:4, optimised Huffman tables',NULL);
INSERT INTO "conditions" VALUES('shapes/0.png','jpeg_2','d2c59054bee9c1a41cd30bbab85babb579e5ff557a8089aa892ebc85887d7166','jpeg',2,30.0,30,401,8.35416666666666607454e+00,'libjpeg_turbo 3.1.3/8.0: 4:4:4, optimised Huffman tables',NULL);
INSERT INTO "conditions" VALUES('shapes/0.png','jpeg_3','e2d3eae4979b441f12b1e5b883f114f5981bf7d527c8dc21d1af5d9a9fe14e27','jpeg',3,5.0,5,319,6.64583333333333303727e+00,'libjpeg_turbo 3.1.3/8.0: 4:4:4, optimised Huffman tables',NULL);
INSERT INTO "conditions" VALUES('shapes/1.png','original','7384f1e199dfc411b4a6b1885f32c954db1b8f8237f4ca429cbaf0ff0f4ce8f2',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "conditions" VALUES('shapes/1.png','jpeg_1','4f5d4bd1500741fa1dcc953538b7a9f43f785fe84b2d02e27c3cfeb4a902c6a3','jpeg',1,80.0,80,586,1.2208333333333333925e+01,'libjpeg_turbo 3.1.3/8.0: 4:4:4, optimised Huffman tables',NULL);
INSERT INTO "conditions" VALUES('shapes/1.png','jpeg_2','6b3c58644f2fd8a0b8d3c3d6ab6f4cc42a8f377e0f24ef7171d69e21c92c5ef8','jpeg',2,30.0,30,413,8.60416666666666607454e+00,'libjpeg_turbo 3.1.3/8.0: 4:4:4, optimised Huffman tables',NULL);
INSERT INTO "conditions" VALUES('shapes/1.png','jpeg_3','004fb233bfa00d63e7e4ac8f029dce3df0056d6f6d1055eefed5b07e61a6c63b','jpeg',3,5.0,5,322,6.70833333333333303727e+00,'libjpeg_turbo 3.1.3/8.0: 4:4:4, optimised Huffman tables',NULL);
CREATE TABLE covered (
    protocol TEXT NOT NULL,
    reference TEXT NOT NULL REFERENCES originals ON DELETE CASCADE,
    PRIMARY KEY (protocol, reference)
);
INSERT INTO "covered" VALUES('plain','shapes/0.png');
INSERT INTO "covered" VALUES('plain','shapes/1.png');
INSERT INTO "covered" VALUES('boosted','shapes/0.png');
INSERT INTO "covered" VALUES('boosted','shapes/1.png');
CREATE TABLE designs (
    design INTEGER PRIMARY KEY,
    protocol TEXT NOT NULL,
    size INTEGER NOT NULL,
    items TEXT NOT NULL -- JSON: the kind, reference, a and b of each trial
);
INSERT INTO "designs" VALUES(1,'plain',39,'[["question", "shapes/0.png", "jpeg_1", "jpeg_2", null], ["question", "shapes/0.png", "jpeg_2", "jpeg_1", null], ["question", "shapes/0.png", "jpeg_2", "jpeg_3", null], ["question", "shapes/0.png", "jpeg_3", "jpeg_2", null], ["question", "shapes/0.png", "original", "jpeg_1", null], ["question", "shapes/0.png", "jpeg_1", "original", null], ["question", "shapes/1.png", "jpeg_2", "jpeg_3", null], ["question", "shapes/1.png", "jpeg_3", "jpeg_2", null], ["question", "shapes/1.png", "jpeg_1", "jpeg_2", null], ["question", "shapes/1.png", "jpeg_2", "jpeg_1", null], ["question", "shapes/1.png", "original", "jpeg_1", null], ["question", "shapes/1.png", "jpeg_1", "original", null], ["question", "shapes/0.png", "jpeg_1", "jpeg_3", null], ["question", "shapes/0.png", "jpeg_3", "jpeg_1", null], ["question", "shapes/0.png", "original", "jpeg_2", null], ["question", "shapes/0.png", "jpeg_2", "original", null], ["question", "shapes/1.png", "original", "jpeg_2", null], ["question", "shapes/1.png", "jpeg_2", "original", null], ["question", "shapes/1.png", "jpeg_1", "jpeg_3", null], ["question", "shapes/1.png", "jpeg_3", "jpeg_1", null], ["question", "shapes/0.png", "original", "jpeg_3", null], ["question", "shapes/0.png", "jpeg_3", "original", null], ["question", "shapes/1.png", "original", "jpeg_3", null], ["question", "shapes/1.png", "jpeg_3", "original", null], ["trap", "shapes/1.png", "jpeg_3", "original", null], ["trap", "shapes/0.png", "original", "jpeg_3", null], ["trap", "shapes/0.png", "jpeg_3", "original", null], ["trap", "shapes/1.png", "original", "jpeg_3", null], ["trap", "shapes/0.png", "jpeg_3", "original", null], ["trap", "shapes/1.png", "original", "jpeg_3", null], ["trap", "shapes/0.png", "jpeg_3", "original", null], ["trap", "shapes/1.png", "original", "jpeg_3", null], ["trap", "shapes/1.png", "jpeg_3", "original", null], ["trap", "shapes/0.png", "original", "jpeg_3", null], ["bias", "shapes/1.png", "jpeg_1", "jpeg_1", null], ["bias", "shapes/0.png", "jpeg_3", "jpeg_3", null], ["bias", "shapes/0.png", "jpeg_2", "jpeg_2", null], ["bias", "shapes/1.png", "jpeg_1", "jpeg_1", null], ["bias", "shapes/0.png", "jpeg_2", "jpeg_2", null]]');
INSERT INTO "designs" VALUES(2,'boosted',34,'[["question", "shapes/0.png", "jpeg_1", "jpeg_2", null], ["question", "shapes/0.png", "jpeg_2", "jpeg_1", null], ["question", "shapes/0.png", "jpeg_2", "jpeg_3", null], ["question", "shapes/0.png", "jpeg_3", "jpeg_2", null], ["question", "shapes/0.png", "original", "jpeg_1", null], ["question", "shapes/0.png", "jpeg_1", "original", null], ["question", "shapes/1.png", "jpeg_2", "jpeg_3", null], ["question", "shapes/1.png", "jpeg_3", "jpeg_2", null], ["question", "shapes/1.png", "jpeg_1", "jpeg_2", null], ["question", "shapes/1.png", "jpeg_2", "jpeg_1", null], ["question", "shapes/1.png", "original", "jpeg_1", null], ["question", "shapes/1.png", "jpeg_1", "original", null], ["question", "shapes/0.png", "jpeg_1", "jpeg_3", null], ["question", "shapes/0.png", "jpeg_3", "jpeg_1", null], ["question", "shapes/0.png", "original", "jpeg_2", null], ["question", "shapes/0.png", "jpeg_2", "original", null], ["question", "shapes/1.png", "original", "jpeg_2", null], ["question", "shapes/1.png", "jpeg_2", "original", null], ["question", "shapes/1.png", "jpeg_1", "jpeg_3", null], ["question", "shapes/1.png", "jpeg_3", "jpeg_1", null], ["question", "shapes/0.png", "original", "jpeg_3", null], ["question", "shapes/0.png", "jpeg_3", "original", null], ["question", "shapes/1.png", "original", "jpeg_3", null], ["question", "shapes/1.png", "jpeg_3", "original", null], ["trap", "shapes/1.png", "jpeg_3", "original", null], ["trap", "shapes/0.png", "original", "jpeg_3", null], ["trap", "shapes/0.png", "jpeg_3", "original", null], ["trap", "shapes/1.png", "original", "jpeg_3", null], ["trap", "shapes/0.png", "jpeg_3", "original", null], ["trap", "shapes/1.png", "original", "jpeg_3", null], ["trap", "shapes/0.png", "jpeg_3", "original", null], ["trap", "shapes/1.png", "original", "jpeg_3", null], ["trap", "shapes/1.png", "jpeg_3", "original", null], ["trap", "shapes/0.png", "original", "jpeg_3", null]]');
CREATE TABLE first_settings (
    one INTEGER PRIMARY KEY CHECK (one = 1),
    meaning TEXT NOT NULL, -- JSON
    thresholds TEXT NOT NULL -- JSON
);
INSERT INTO "first_settings" VALUES(1,'{"protocol": "aic3", "mode": "crowd", "aic3.design": "fixed", "aic3.zoom": 2, "aic3.amplification": 2.0, "aic3.flicker_ms": 100.0}','{"collapsed_top":0.4,"tracks_bottom":0.7,"estimate":0.775,"struggles_top":0.85}');
CREATE TABLE observers (
    observer TEXT PRIMARY KEY,
    participant TEXT UNIQUE, -- a keyed hash of the id that a crowd platform gave
    laboratory TEXT,
    simulated INTEGER NOT NULL,
    consented_at REAL,
    ending TEXT -- what they were told at the end, with its code
);
INSERT INTO "observers" VALUES('cd072cd8be6f',NULL,NULL,1,1.79889087357932281495e+09,NULL);
INSERT INTO "observers" VALUES('93869ed24bbb',NULL,NULL,1,1.79889087362881898877e+09,NULL);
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
INSERT INTO "originals" VALUES('shapes/0.png','shapes','../images/shapes/0.png','884b9fdbd1a0019af02becfdb7272b47be4cbf83d280267516300ab18724f377','(1.0, ''sdr'', None, 8, (640, 512), ''quality'', None, [(''jpeg'', [80.0, 30.0, 5.0], False)])','38ba66e321fb9c2a006ac6ce5470a50e314aa92d00d494fe57a2ea3eea10fd64',0,0,24,16,NULL);
INSERT INTO "originals" VALUES('shapes/1.png','shapes','../images/shapes/1.png','54ec7d8f364b1db40f6de8a8434cb76001c98fc496ff2caf27fcd6001db74190','(1.0, ''sdr'', None, 8, (640, 512), ''quality'', None, [(''jpeg'', [80.0, 30.0, 5.0], False)])','7384f1e199dfc411b4a6b1885f32c954db1b8f8237f4ca429cbaf0ff0f4ce8f2',0,0,24,16,NULL);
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
INSERT INTO "scores" VALUES('shapes/0.png','jpeg_1','ssimulacra2',0,NULL,8.61861700604431746342e+01);
INSERT INTO "scores" VALUES('shapes/0.png','jpeg_2','ssimulacra2',0,NULL,6.96958417791813644726e+01);
INSERT INTO "scores" VALUES('shapes/0.png','jpeg_3','ssimulacra2',0,NULL,4.64414030532513919533e+01);
INSERT INTO "scores" VALUES('shapes/0.png','original','ssimulacra2',0,NULL,100.0);
INSERT INTO "scores" VALUES('shapes/1.png','jpeg_1','ssimulacra2',0,NULL,8.37611638553771768993e+01);
INSERT INTO "scores" VALUES('shapes/1.png','jpeg_2','ssimulacra2',0,NULL,6.95760507479451177897e+01);
INSERT INTO "scores" VALUES('shapes/1.png','jpeg_3','ssimulacra2',0,NULL,4.53270273981146587516e+01);
INSERT INTO "scores" VALUES('shapes/1.png','original','ssimulacra2',0,NULL,100.0);
CREATE TABLE sessions (
    number INTEGER PRIMARY KEY,
    session TEXT NOT NULL UNIQUE,
    observer TEXT NOT NULL REFERENCES observers ON DELETE CASCADE,
    flicker INTEGER NOT NULL, -- whether it may be asked boosted trials
    paused INTEGER NOT NULL DEFAULT 0, -- after a run of faults
    started_at REAL NOT NULL,
    viewing TEXT NOT NULL -- JSON
);
INSERT INTO "sessions" VALUES(1,'8206e7e35594aa6b342f5d0a','cd072cd8be6f',1,0,1.79889087357947969432e+09,'{"laboratory":"simulated 1"}');
INSERT INTO "sessions" VALUES(2,'c117b09c156508196afbc130','93869ed24bbb',1,0,1.79889087362886214253e+09,'{"laboratory":"simulated 2"}');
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
INSERT INTO "trials" VALUES(1,'af1fa95b7f86589578df43e4',1,'8206e7e35594aa6b342f5d0a',0.0,'training','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(2,'2f61c62379627cc124d44618',1,'8206e7e35594aa6b342f5d0a',1.0,'training','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(3,'1c441ae614a7b8d92a9219af',1,'8206e7e35594aa6b342f5d0a',2.0,'training','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(4,'a2e2256f5544f250b916639c',1,'8206e7e35594aa6b342f5d0a',3.0,'training','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(5,'ba4d16cee68320eba68e778c',1,'8206e7e35594aa6b342f5d0a',4.0,'training','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(6,'9d49a59c7f1e5b7e7af4fbd3',1,'8206e7e35594aa6b342f5d0a',5.0,'training','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(7,'f7ee153d6c05a8cdd2b7b0f7',1,'8206e7e35594aa6b342f5d0a',6.0,'training','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(8,'d11898149ec443fe2219ef51',1,'8206e7e35594aa6b342f5d0a',7.0,'training','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(9,'fd557ed6f1738db4507a4a86',2,'8206e7e35594aa6b342f5d0a',0.0,'question','shapes/1.png','jpeg_1','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(10,'3df58f462709948525e6c6cf',2,'8206e7e35594aa6b342f5d0a',1.0,'question','shapes/1.png','jpeg_3','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(11,'6fd7493c93e977d9846e1737',2,'8206e7e35594aa6b342f5d0a',2.0,'question','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(12,'064621e50608f2add035fd96',2,'8206e7e35594aa6b342f5d0a',3.0,'trap','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(13,'907444d374ca23f341525f6b',2,'8206e7e35594aa6b342f5d0a',4.0,'trap','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(14,'72e4669441377446811a5873',2,'8206e7e35594aa6b342f5d0a',5.0,'question','shapes/1.png','jpeg_2','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(15,'c5a91e7e50d705a99a7925a4',2,'8206e7e35594aa6b342f5d0a',6.0,'question','shapes/1.png','jpeg_2','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(16,'f1c00affcdfa41b3d0a8bcea',2,'8206e7e35594aa6b342f5d0a',7.0,'trap','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(17,'0d8682fb5a5a17cb9a707c5b',2,'8206e7e35594aa6b342f5d0a',8.0,'question','shapes/1.png','jpeg_3','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(18,'70651615f5f30653865adf9c',2,'8206e7e35594aa6b342f5d0a',9.0,'trap','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(19,'9f8f871d749b877c0c874a96',2,'8206e7e35594aa6b342f5d0a',10.0,'trap','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(20,'075651a13649d455020157d8',2,'8206e7e35594aa6b342f5d0a',11.0,'question','shapes/1.png','jpeg_2','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(21,'0eabbc302d95373e5e462604',2,'8206e7e35594aa6b342f5d0a',12.0,'question','shapes/0.png','original','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(22,'b2e042bb7fbe62455283fc1d',2,'8206e7e35594aa6b342f5d0a',13.0,'question','shapes/0.png','jpeg_2','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(23,'08b690b4141a703838563f5f',2,'8206e7e35594aa6b342f5d0a',14.0,'trap','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(24,'38ca69cb80b1a42bdd162155',2,'8206e7e35594aa6b342f5d0a',15.0,'question','shapes/0.png','jpeg_1','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(25,'18ee166d43aedfd045d8eb0f',2,'8206e7e35594aa6b342f5d0a',16.0,'question','shapes/1.png','original','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(26,'0d6ac11963747ac8fabf7725',2,'8206e7e35594aa6b342f5d0a',17.0,'trap','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(27,'5f6cf6da068b9ab2478b0138',2,'8206e7e35594aa6b342f5d0a',18.0,'question','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(28,'b175940bc4cb2ed169e2e892',2,'8206e7e35594aa6b342f5d0a',19.0,'question','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(29,'fd595ba232cff6e89ec1bfef',2,'8206e7e35594aa6b342f5d0a',20.0,'question','shapes/0.png','jpeg_3','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(30,'ad32c18858d8279aec163bae',2,'8206e7e35594aa6b342f5d0a',21.0,'trap','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(31,'ff75f112e899d506328bdb1f',2,'8206e7e35594aa6b342f5d0a',22.0,'question','shapes/0.png','jpeg_1','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(32,'b05a8fa225e3423080fe389b',2,'8206e7e35594aa6b342f5d0a',23.0,'question','shapes/0.png','jpeg_2','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(33,'5f8680d41fa77193d65ca41e',2,'8206e7e35594aa6b342f5d0a',24.0,'question','shapes/0.png','original','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(34,'d54c2664b1a16e17be7dc15e',2,'8206e7e35594aa6b342f5d0a',25.0,'question','shapes/1.png','original','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(35,'15d476d5a12303fb3433b51d',2,'8206e7e35594aa6b342f5d0a',26.0,'question','shapes/0.png','jpeg_2','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(36,'13fd50094452029b77f88905',2,'8206e7e35594aa6b342f5d0a',27.0,'question','shapes/1.png','jpeg_1','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(37,'64b6d031412506f6fd437ff8',2,'8206e7e35594aa6b342f5d0a',28.0,'question','shapes/0.png','jpeg_1','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(38,'2a525a2f7b46d6b7fa97b71f',2,'8206e7e35594aa6b342f5d0a',29.0,'question','shapes/1.png','jpeg_1','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(39,'890eaf7a9a57e83551d826ba',2,'8206e7e35594aa6b342f5d0a',30.0,'trap','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(40,'9bbafdcc6642a30ff835ddef',2,'8206e7e35594aa6b342f5d0a',31.0,'trap','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(41,'b4b2e9ad3314d5051d03538b',2,'8206e7e35594aa6b342f5d0a',32.0,'question','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(42,'155bf56cdaa3df9e1debfb19',2,'8206e7e35594aa6b342f5d0a',33.0,'question','shapes/0.png','jpeg_3','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(43,'68f670d60c8959a8831f3d40',3,'8206e7e35594aa6b342f5d0a',0.0,'question','shapes/1.png','jpeg_3','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(44,'220f4627f77e838faac2d9b0',3,'8206e7e35594aa6b342f5d0a',1.0,'question','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(45,'ca062f03997c3c759bd1d7bd',3,'8206e7e35594aa6b342f5d0a',2.0,'trap','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(46,'042e3e148ea0fe551a2930bd',3,'8206e7e35594aa6b342f5d0a',3.0,'question','shapes/1.png','jpeg_1','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(47,'f0c3b20bca85588b93f5e747',3,'8206e7e35594aa6b342f5d0a',4.0,'question','shapes/0.png','jpeg_3','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(48,'a4b78422a12f793d975a1dc3',3,'8206e7e35594aa6b342f5d0a',5.0,'trap','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(49,'d74800f41b05597b5b742b5a',3,'8206e7e35594aa6b342f5d0a',6.0,'trap','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(50,'b2d9319ced5db2494c2b64ac',3,'8206e7e35594aa6b342f5d0a',7.0,'question','shapes/0.png','jpeg_2','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(51,'049cf45b2d701c97aa6b68f2',3,'8206e7e35594aa6b342f5d0a',8.0,'bias','shapes/0.png','jpeg_2','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(52,'7c6956e49d4c3da234f590da',3,'8206e7e35594aa6b342f5d0a',9.0,'bias','shapes/1.png','jpeg_1','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(53,'64e4fe9e9450e1216fd432b7',3,'8206e7e35594aa6b342f5d0a',10.0,'bias','shapes/1.png','jpeg_1','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(54,'85a96f4ff718556345c59cbf',3,'8206e7e35594aa6b342f5d0a',11.0,'question','shapes/0.png','jpeg_1','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(55,'1c4c176adbf832d485fb9ca6',3,'8206e7e35594aa6b342f5d0a',12.0,'question','shapes/1.png','jpeg_2','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(56,'1c45aa142fe4630089313698',3,'8206e7e35594aa6b342f5d0a',13.0,'question','shapes/1.png','jpeg_1','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(57,'b7323b31af50d6b275599b55',3,'8206e7e35594aa6b342f5d0a',14.0,'bias','shapes/0.png','jpeg_3','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(58,'04fdfa28515d4a3d46f01c39',3,'8206e7e35594aa6b342f5d0a',15.0,'question','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(59,'6f9b2ca339ffb8727114ef60',3,'8206e7e35594aa6b342f5d0a',16.0,'question','shapes/0.png','jpeg_2','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(60,'f77ed9b550bf1be003887cac',3,'8206e7e35594aa6b342f5d0a',17.0,'question','shapes/1.png','jpeg_1','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(61,'0a5f729107b3e1dfad89166a',3,'8206e7e35594aa6b342f5d0a',18.0,'question','shapes/0.png','jpeg_1','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(62,'585d130889f9fa6617f526df',3,'8206e7e35594aa6b342f5d0a',19.0,'trap','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(63,'2c1babb305de45913ae5106b',3,'8206e7e35594aa6b342f5d0a',20.0,'question','shapes/0.png','jpeg_2','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(64,'81f6adc561ab85a9746b81b5',3,'8206e7e35594aa6b342f5d0a',21.0,'question','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(65,'efc0f90bc7ac692ae3990272',3,'8206e7e35594aa6b342f5d0a',22.0,'question','shapes/1.png','jpeg_2','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(66,'6bda5a1000b25c42579096b3',3,'8206e7e35594aa6b342f5d0a',23.0,'question','shapes/1.png','original','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(67,'b4255e2836f544724c080f87',3,'8206e7e35594aa6b342f5d0a',24.0,'trap','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(68,'ffc98be22570bd7cd34c75e8',3,'8206e7e35594aa6b342f5d0a',25.0,'question','shapes/0.png','original','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(69,'ab3bb88f10439e9a3f7367c1',3,'8206e7e35594aa6b342f5d0a',26.0,'question','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(70,'4c88040060a445e28f04f609',3,'8206e7e35594aa6b342f5d0a',27.0,'question','shapes/1.png','jpeg_2','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(71,'4ff89c7e570f71539a0ce34f',3,'8206e7e35594aa6b342f5d0a',28.0,'question','shapes/1.png','jpeg_3','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(72,'f7eb75d6e53f86778c6dc30c',3,'8206e7e35594aa6b342f5d0a',29.0,'trap','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(73,'10a11dcfdfc59dd2e51101e0',3,'8206e7e35594aa6b342f5d0a',30.0,'question','shapes/0.png','jpeg_1','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(74,'efa763f9dd6cfacf1a72466a',3,'8206e7e35594aa6b342f5d0a',31.0,'trap','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(75,'5cda203037906e8c3603daff',3,'8206e7e35594aa6b342f5d0a',32.0,'question','shapes/1.png','original','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(76,'a5a489f6c51a12a2a4ad83fa',3,'8206e7e35594aa6b342f5d0a',33.0,'trap','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(77,'b1185e159d0463d62deebdb9',3,'8206e7e35594aa6b342f5d0a',34.0,'question','shapes/0.png','jpeg_3','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(78,'82df69213655a0fc714cc503',3,'8206e7e35594aa6b342f5d0a',35.0,'trap','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(79,'9477dd660c8c15f3cb28b3ad',3,'8206e7e35594aa6b342f5d0a',36.0,'trap','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(80,'524de06a2bfcf050f559de00',3,'8206e7e35594aa6b342f5d0a',37.0,'bias','shapes/0.png','jpeg_2','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(81,'748da9367998a8030a8ea2b7',3,'8206e7e35594aa6b342f5d0a',38.0,'question','shapes/0.png','original','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(82,'1b71a519c747c17917b09bda',4,'c117b09c156508196afbc130',0.0,'training','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(83,'60a55346c01cf4e9d860f673',4,'c117b09c156508196afbc130',1.0,'training','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(84,'fd7732df896389279edd4547',4,'c117b09c156508196afbc130',2.0,'training','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(85,'ffcd55ae4db17942d466f08e',4,'c117b09c156508196afbc130',3.0,'training','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(86,'b5d5585f12c614df68b3b589',4,'c117b09c156508196afbc130',4.0,'training','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(87,'2cea71236574a926b3ba7845',4,'c117b09c156508196afbc130',5.0,'training','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(88,'c7468c0af6f40545c7c3f229',4,'c117b09c156508196afbc130',6.0,'training','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(89,'5616116597f642fd8f77698c',4,'c117b09c156508196afbc130',7.0,'training','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(90,'958ada10e32ecacea1e7ac15',5,'c117b09c156508196afbc130',0.0,'question','shapes/0.png','jpeg_3','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(91,'92c4b232ce73f7bff54d9738',5,'c117b09c156508196afbc130',1.0,'question','shapes/1.png','jpeg_3','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(92,'05eea70f690883621c860202',5,'c117b09c156508196afbc130',2.0,'question','shapes/1.png','jpeg_1','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(93,'df8a1b191399d064b71e758e',5,'c117b09c156508196afbc130',3.0,'trap','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(94,'a66ddd8443b2314a5dccd372',5,'c117b09c156508196afbc130',4.0,'question','shapes/1.png','original','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(95,'56208feb291f167df94acdc9',5,'c117b09c156508196afbc130',5.0,'question','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(96,'0d44bb95f655e3b6e9c5e6ad',5,'c117b09c156508196afbc130',6.0,'question','shapes/0.png','jpeg_2','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(97,'a1ed9d3735394c6c58f46a15',5,'c117b09c156508196afbc130',7.0,'question','shapes/1.png','jpeg_2','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(98,'62f84a5e63f45a380ea70bfd',5,'c117b09c156508196afbc130',8.0,'question','shapes/0.png','jpeg_1','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(99,'d573c5ff1d6dcb425180d195',5,'c117b09c156508196afbc130',9.0,'question','shapes/1.png','original','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(100,'3309f0c64e0fa52a4380646e',5,'c117b09c156508196afbc130',10.0,'trap','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(101,'fe4e2331ebfdc75be573711d',5,'c117b09c156508196afbc130',11.0,'question','shapes/0.png','jpeg_3','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(102,'8cfe581096536dd2668213dd',5,'c117b09c156508196afbc130',12.0,'trap','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(103,'67f254da578bb6b311091207',5,'c117b09c156508196afbc130',13.0,'question','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(104,'b7b52be7d2db9b8688d49c73',5,'c117b09c156508196afbc130',14.0,'question','shapes/1.png','jpeg_2','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(105,'8fcd9fc055b14aadc2d1a133',5,'c117b09c156508196afbc130',15.0,'question','shapes/0.png','jpeg_2','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(106,'99e7701eed1f417f9349e065',5,'c117b09c156508196afbc130',16.0,'question','shapes/1.png','jpeg_1','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(107,'e1a6a8418d270d35bf6518a4',5,'c117b09c156508196afbc130',17.0,'trap','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(108,'b428c70aa10b3eff5f98adf2',5,'c117b09c156508196afbc130',18.0,'trap','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(109,'589524cc64da44378821989f',5,'c117b09c156508196afbc130',19.0,'question','shapes/0.png','jpeg_2','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(110,'f07c7725ee02c91a202aae32',5,'c117b09c156508196afbc130',20.0,'question','shapes/1.png','jpeg_3','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(111,'c13a5a75edb3c6608193945c',5,'c117b09c156508196afbc130',21.0,'question','shapes/0.png','original','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(112,'3e4ce08bb064b5d374d9bd26',5,'c117b09c156508196afbc130',22.0,'trap','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(113,'f2a6d01acec71afd3637a398',5,'c117b09c156508196afbc130',23.0,'question','shapes/1.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(114,'592ea5fb481be77cbeacfd25',5,'c117b09c156508196afbc130',24.0,'question','shapes/1.png','jpeg_2','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(115,'3b055c906383e96701cb6ba3',5,'c117b09c156508196afbc130',25.0,'question','shapes/0.png','jpeg_1','jpeg_2',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(116,'c8db0fae1662596c1b1aaee0',5,'c117b09c156508196afbc130',26.0,'question','shapes/0.png','original','jpeg_1',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(117,'953d6f852fecd27ef3cee7ad',5,'c117b09c156508196afbc130',27.0,'trap','shapes/0.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(118,'0492c3ea72ac45e341c28c52',5,'c117b09c156508196afbc130',28.0,'question','shapes/0.png','jpeg_1','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(119,'867362d573d2997f82ec88ff',5,'c117b09c156508196afbc130',29.0,'trap','shapes/0.png','original','jpeg_3',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(120,'8a4da77f3b9b93a2059689ab',5,'c117b09c156508196afbc130',30.0,'trap','shapes/1.png','jpeg_3','original',NULL,NULL,1,NULL);
INSERT INTO "trials" VALUES(121,'2346ecdfceb3b5330389f58a',5,'c117b09c156508196afbc130',31.0,'trap','shapes/0.png','jpeg_3','original',NULL,NULL,0,NULL);
INSERT INTO "trials" VALUES(122,NULL,5,NULL,32.0,'question','shapes/0.png','original','jpeg_3',NULL,NULL,0,NULL);
INSERT INTO "trials" VALUES(123,NULL,5,NULL,33.0,'question','shapes/1.png','jpeg_1','jpeg_2',NULL,NULL,0,NULL);
CREATE VIEW listed AS
SELECT reference, coalesce(choices.category, originals.category) AS category,
       accepted IS NOT 0 AS included, originals.crop_left, originals.crop_top, width, height, luminance_scale
FROM originals LEFT JOIN choices USING (reference);
CREATE INDEX protocols_designs ON designs (protocol, size);
CREATE INDEX observers_sessions ON sessions (observer);
CREATE INDEX observers_batches ON batches (observer, state);
CREATE INDEX designs_batches ON batches (design, state, active_at);
CREATE UNIQUE INDEX redone_trials ON trials (redo_of) WHERE redo_of NOT NULL;
CREATE INDEX copied_trials ON trials (copy_of) WHERE copy_of NOT NULL;
CREATE INDEX sessions_trials ON trials (session, answered) WHERE session NOT NULL;
CREATE INDEX batches_trials ON trials (batch, answered, position);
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
COMMIT;
PRAGMA user_version = 1;
PRAGMA application_id = 1316250466;
