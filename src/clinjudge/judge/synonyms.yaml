# Other words for the term on the left. They serve to find passages, and to check that an LLM's facts cover their sentence.
# No model is shown a text in this wording. Leave out whatever has two meanings, such as PT or PR.

# Matched in exactly this case, since the lower-case word means something else.
capitals:
  atrial fibrillation: AF
  blood pressure: BP
  heart rate: HR
  respiratory rate: RR
  emergency room: A&E
  arthritis: OA
  diabetes: DM
  heart attack: MI
  shortness of breath: SOB
  coronary artery disease: CAD
  headache: HA
  left: L, Lt
  right: R, Rt
  twice a day: BD, BID
  ultrasound: USS
  chest pain: CP
  face to face: F2F
  intensive care: ITU, ICU
  lymph nodes: LN, LNs
  blood clot: DVT, VTE
  sexual infection: STI, STIs, STD, STDs

# Matched in any case.
words:
  "no": nil, nill
  no known drug allergies: nkda
  no known allergies: nka
  with: w/
  without: w/o
  complains of: c/o
  history of: h/o
  history: hx, pmh, pmhx, phx, dh, dhx, shx
  family history: fh, fhx, fmh, fmhx
  symptoms: sx
  diagnosis: dx
  treatment: tx
  prescription: rx
  management: mx
  investigation: ix
  if no better: inb
  date of birth: dob
  associated: assoc
  occasional: occ, occasionally
  previous: prev, previously
  especially: esp
  frequency: freq
  significant: sig
  weight: wt
  side effects: s/e, s/es
  on examination: o/e
  eating and drinking: e&d, e+d, e/d, e & d
  emergency room: a & e, a+e, a and e, accident and emergency, emergency department
  as soon as possible: asap
  follow up: f/u, follow-up, follow-ups, followup
  review: r/v
  rule out: r/o
  after: s/p, status post
  year old: y/o, yo, y.o., year-old, years-old, years old, years of age
  going to: gon na, gonna
  want to: wan na, wanna
  got to: got ta, gotta
  cannot: can't, can not, cant
  will not: won't

  daily activities: day to day activities, day-to-day activities, activities of daily living, adls
  daily routine: daily life
  once a day: daily, every day, qd, q.d., 1 time a day, each day
  twice a day: b.i.d., 2 times a day, every 12 hours
  3 times a day: tid, t.i.d., tds, thrice daily, thrice a day, every 8 hours
  4 times a day: qid, q.i.d., qds, every 6 hours
  once a week: weekly, every week
  twice a week: 2 times a week
  at night: nocte, qhs, nightly, at bedtime, every night
  as needed: prn, p.r.n., when needed, as required, if needed, when required
  by mouth: po, p.o., orally
  over the counter: otc, over-the-counter
  medication: medications, meds, medicine, medicines
  mg: milligram, milligrams, mgs
  mcg: microgram, micrograms, µg, μg, ug
  ml: milliliter, milliliters, millilitre, millilitres, mls
  kg: kilogram, kilograms, kilo, kilos, kgs
  cm: centimeter, centimeters, centimetre, centimetres
  mm: millimeter, millimeters, millimetre, millimetres
  pounds: lb, lbs
  bpm: beats per minute, beats a minute
  weeks: wk, wks
  years: yr, yrs
  hours: hr, hrs, hrly, hourly
  minutes: mins

  shortness of breath: short of breath, dyspnea, dyspnoea, breathless, breathlessness, out of breath,
    difficulty breathing, trouble breathing, dib, winded, breathing difficulty, breathing difficulties,
    difficulty with breathing, difficulty in breathing, struggling to breathe, hard to breathe, difficult to breathe
  shortness of breath at rest: sobar
  shortness of breath on exertion: soboe
  vomiting: emesis, throwing up, threw up, throw up, thrown up, puking, vomited, vomit
  nausea: nauseous, nauseated, queasy, feeling sick, feel sick, sick to my stomach
  nausea and vomiting: n/v, n&v, n+v
  diarrhea and vomiting: d&v, d+v, d/v
  diarrhea: diarrhoea
  fever: fevers, pyrexia, febrile, feverish, high temperature
  no fever: afebrile, apyrexial
  swelling: edema, oedema, swollen, edematous, puffy
  redness: erythema, erythematous
  bruising: ecchymosis, bruised, bruise, bruises
  itching: pruritus, itchy, itchiness, itch
  pain: pains, painful, hurts, hurt, hurting, ache, aches, aching, achy
  tenderness: tender, tender to palpation, tenderness to palpation, pain to palpation, pain on palpation,
    pain with palpation, ttp
  not tender: nontender, non-tender
  not distended: nondistended, non-distended
  does not smoke: non-smoker, nonsmoker, non smoker
  does not drink alcohol: nondrinker, non-drinker, teetotal
  noncontributory: non-contributory
  former smoker: ex-smoker, ex smoker
  smoking: smoker, tobacco use, tobacco
  alcohol: etoh
  fatigue: tired, tiredness, fatigued, lethargy, lethargic, exhausted, exhaustion, worn out, tatt
  dizziness: dizzy, woozy
  lightheadedness: lightheaded, light-headed, light headed
  fainting: syncope, fainted, passed out, passing out, blacked out
  rales: crackles, crepitations, creps
  arthritis: osteoarthritis, arthritic
  numbness: numb
  tingling: paresthesia, paresthesias, paraesthesia, pins and needles
  weakness: weak
  sweating: diaphoresis, sweats, sweaty
  wheezing: wheeze, wheezes, wheezy
  phlegm: sputum
  runny nose: rhinorrhea, rhinorrhoea, coryza, coryzal
  nasal congestion: stuffy nose, blocked nose
  muscle pain: myalgia, myalgias, muscle aches
  joint pain: arthralgia, arthralgias
  headache: headaches, cephalgia
  palpitations: racing heart, heart racing
  difficulty swallowing: dysphagia, trouble swallowing
  pain passing urine: dysuria, painful urination, burning on urination, burning with urination
  blood in the urine: hematuria, haematuria
  coughing up blood: hemoptysis, haemoptysis
  sensitivity to light: photophobia, sensitive to light, light sensitivity
  trouble sleeping: insomnia, difficulty sleeping
  loss of appetite: lost my appetite, poor appetite, reduced appetite, decreased appetite
  urine: pee, peeing, wee, weeing, urinary, urinate, urinating, pass water, passing water, waterworks, water works
  frequent urine: polyuria
  urine at night: nocturia
  thirst: polydipsia, thirsty
  comes and goes: intermittent, intermittently, on and off, off and on, come and go, coming and going
  constant: continuous, continuously, constantly, all the time
  ringing in the ears: tinnitus
  slurred speech: dysarthria
  hives: urticaria
  dry: unproductive, non-productive, nonproductive
  vomiting blood: hematemesis, haematemesis
  nosebleed: epistaxis, nose bleed, nosebleeds
  ear pain: otalgia, earache
  last period: lmp, last menstrual period
  unprotected sex: upsi
  contraceptive pill: cocp, ocp, birth control pill
  hay fever: hayfever
  underactive thyroid: hypothyroid, hypothyroidism, under active thyroid, under-active thyroid
  overactive thyroid: hyperthyroid, hyperthyroidism, over active thyroid, over-active thyroid
  vision: visual, eyesight
  stool: stools, poo, poop, bowel movement, bowel movements, faeces, feces
  allergy: allergies, allergic
  anxiety: anxious
  depression: depressed
  normal: within normal limits, wnl, unremarkable

  abdomen: abdo, abd, abdominal, belly, tummy, stomach
  kidney: renal
  liver: hepatic
  heart: cardiac
  lung: pulmonary
  leg: lower extremity, lower limb
  legs: lower extremities, lower limbs
  arm: upper extremity, upper limb
  arms: upper extremities, upper limbs
  lower back: low back, lumbar
  lower abdomen: suprapubic
  upper abdomen: epigastric, epigastrium
  middle: central, centre, center
  both: bilateral, bilat
  on both sides: bilaterally
  left lower quadrant: llq, lif
  right lower quadrant: rlq, rif
  left upper quadrant: luq
  right upper quadrant: ruq

  high blood pressure: hypertension, htn, hypertensive
  high blood sugar: hyperglycemia, hyperglycaemia
  low blood sugar: hypoglycemia, hypoglycaemia
  high cholesterol: hyperlipidemia, hyperlipidaemia, hypercholesterolemia, hypercholesterolaemia, hld
  blood sugar: blood glucose, glucose, blood sugars
  diabetes: diabetes mellitus, diabetic
  type 2 diabetes: t2dm, dm2, type ii diabetes, diabetes type 2
  type 1 diabetes: t1dm, dm1, type i diabetes, diabetes type 1
  heart attack: myocardial infarction
  heart failure: chf, congestive heart failure
  atrial fibrillation: afib, a-fib, a fib
  stroke: cva, cerebrovascular accident
  reflux: gerd, gord, acid reflux, gastroesophageal reflux disease
  urine infection: uti, urinary tract infection, cystitis, water infection, bladder infection
  upper respiratory infection: uri, urti, upper respiratory tract infection
  chest infection: lrti, lower respiratory tract infection
  chronic kidney disease: ckd
  kidney stones: nephrolithiasis, renal calculi
  fracture: fx, fractured, broken bone
  anemia: anaemia, anemic, anaemic
  loss of consciousness: loc
  suicidal thoughts: suicidal ideation
  joint replacement: arthroplasty
  appendix removal: appendectomy, appendicectomy
  gallbladder removal: cholecystectomy

  blood pressure: bp
  heart rate: pulse rate
  temperature: temp
  oxygen saturation: spo2, o2 sat, o2 sats, o2 saturation, sats, pulse ox, oxygen level, oxygenation
  regular rate and rhythm: rrr
  range of motion: rom, range of movement
  hemoglobin: haemoglobin, hgb, hb
  a1c: hba1c, hemoglobin a1c, haemoglobin a1c
  blood count: cbc, fbc, complete blood count, full blood count
  blood tests: bloods, blood work, bloodwork, labs, lab work, blood test
  ecg: ekg, electrocardiogram
  echo: echocardiogram
  xray: x-ray, x-rays, x ray, x rays, radiograph, radiographs, xr
  chest xray: cxr
  ct: cat scan, ct scan
  physical therapy: physiotherapy, physio
  antibiotics: abx
  anti inflammatory: nsaid, nsaids, anti-inflammatory, anti-inflammatories
  appointment: appt
  referral: refer, referred, referring
  mother: mom, mum, mommy, mummy
  father: dad, daddy
  grandmother: grandma, granny
  grandfather: grandpa, grandad
  female: woman, lady
  male: man, gentleman

  acetaminophen: tylenol, paracetamol, panadol
  ibuprofen: advil, motrin, nurofen, brufen
  naproxen: aleve, naprosyn
  albuterol: salbutamol, ventolin
  furosemide: lasix, frusemide
  atorvastatin: lipitor
  rosuvastatin: crestor
  amlodipine: norvasc
  metoprolol: toprol, lopressor
  pantoprazole: protonix
  omeprazole: prilosec
  levothyroxine: synthroid, thyroxine
  sertraline: zoloft
  fluoxetine: prozac
  escitalopram: lexapro
  warfarin: coumadin
  apixaban: eliquis
  meloxicam: mobic
  tramadol: ultram
  gabapentin: neurontin
  cetirizine: zyrtec
  loratadine: claritin
  diphenhydramine: benadryl
  fluticasone: flonase
  ondansetron: zofran
  sumatriptan: imitrex
  hydrochlorothiazide: hctz
