# Closed lists of words that make no claim about a patient. A word that they lack may be a diagnosis, a drug or an
# order, so a heading or a remark that holds one is judged. Add no word that could be one of those.

# The usual words of a section's name.
parts of a note: >
  a action actions activities activity additional admission advice aftercare agreement agreements and assessment
  background birth brief care chart chief client clinic clinical comment comments complaint complaints concerns
  conclusion consult consultation counseling counselling course current data decision demographics details development
  developmental diagnostic diet discharge discussion disposition education encounter evaluation events exam examination
  exercise expectations factors family findings follow for functional general goals gynecologic habits health history
  home homework hospital ideas identification illness impressions information instructions interval intervention
  interventions issues items laboratory lifestyle list maintenance making management mdm measurements medical medication
  medications mental netting next note notes nutrition objective obstetric occupational of office orders other
  outpatient overview past patient personal pertinent physical plan plans precautions prescriptions present presentation
  presenting prevention preventive problem problems procedure prognosis progress provider psychiatric psychosocial
  reason reasoning recommendations referral referrals relevant report response results return review risk safety
  screening session sexual signature soap social specialist status steps studies subjective substance summary symptoms
  telehealth test testing tests the therapy to travel treatment up use visit work workup

# Other words of headings and titles that say nothing of a patient.
everyday words: >
  about account active addendum adime administration after again agenda agreed aim aims an analysis annual anything
  appointment appointments approach are arrange arrangements as ask at attendance attestation attestations away basic
  basics before beginning behavior behaviour big birp bits body bottom bring brings brought by call came case chat check
  checklist checks clerking clinician clinicians closing come comes communication completed concern condition conditions
  considerations consultations contact contd content context continued conversation copy core covered daily dap day
  decisions description detail detailed did discussed do doctor doctors document documentation done draft during else
  encounters entry essentials everything evidence explanation extra facts far final first flowsheet focus focused form
  formulation forward found from full further future generated given goal goes going gp guidance handoff handout
  handover happen happened happens heading heard help here highlights historical how idea identified impression in
  individual info initial inpatient insights intake interpretation into intro introduction investigations is isbar issue
  it item jobs journal keep key know label last lately latest letter level life line listed look looks main matter
  matters me meaning means measures meeting message mind misc miscellaneous my narrative necessity need needed needs net
  new night now nursing observation observations observed off on ongoing opinion option options or our out outcome
  outcomes outline output outstanding overall overnight patients performed physician picture planned point points
  practice presents previous primary prior priorities profile proposed purpose question questionnaire questions
  rationale reasons recap recent recommendation recommended reconciliation record recorded records reference reflection
  reflections regular remarks remember reminder reminders reported reports request requested requests result reviewed
  round routine s said saw say says sbar screen secondary section sections seek seen sheet shift should sign since
  situation snapshot so special statement statements step story structure structured suggested suggestions summaries
  synopsis system systems take takeaways talk talked talking task tasks tell template text theme themes therapist thing
  things think thinking this thoughts time timeline title today todays todo together told top topic topics triage tried
  update updates used version view views visits ward was watch we well went were what whats when why will with words
  working worksheet wrap writeup you your

# What a form asks for. Such a name says nothing until its value is given, and is judged with that value.
fields: >
  address affect age aggravating airway alcohol allergen allergens allergies allergy alleviating amount analyte answer
  appearance appetite area assessed associated attitude bed bedtime blood bloods bmi bowel bowels bp breathing bsa
  caffeine category change changes character circulation class code codes cognition collected component contact
  continence continue continuing cpt credentials current date dates day days device diagnoses diagnosis differential
  differentials directions disability dispense dob domain dosage dose doses dosing drug drugs due duration employment
  end ethnicity evening exacerbating exposure eye feature field finding first flag flags fluid fluids form freq
  frequency full gait gender glucose goals grade heart height hr hx icd id imaging immunisations immunizations inactive
  indication input insight inspection instruction interval joint judgement judgment lab labs last laterality level
  levels living location maneuver manoeuvre measure measurement med medicine medicines meds member method metric
  milestones mobility modality monitoring mood morning motion movement mrn name negatives night number nurse occupation
  ongoing onset order owner oxygen pain palpation parameter perception plan position positives power pressure priority
  process pronouns provider pulse pupils qty quality quantity radiation radiographs range rate reaction reactions
  reading readings red ref refills reflexes region relation relationship relative relieving resolved resp respiratory
  responsible rom room route rr sat sats saturation scale score scores screening sensation severity sex side sig sign
  signs site size sleep smoker smoking source special speech spo2 start strength structure supply support surgeries
  surgery surgical symptom taking target temp temperature thought time timeframe timing tobacco tone tool total
  treatments trend type unit units vaccine vaccines value values vital vitals warning weight who wound wt year

# Words that only a table's header can hold without making a claim.
columns: >
  abnormal absent actual am baseline bilateral denied denies evening fri high initial l left low mon n na negative no
  noon normal od os pm positive post pre r repeat right sat sun thu tue wed week y yes yesterday

# Specialties and places of care, for titles, letterheads and signatures.
settings: >
  acute adult allergy ambulatory anaesthesia anesthesia anesthesiology antenatal audiology behavioral behavioural
  cardiac cardiology cardiothoracic cardiovascular care center centre child children childrens clinic community critical
  dental department dept dermatology dietetic dietetics disease diseases district division ed electrophysiology
  emergency endocrine endocrinology ent er family gastroenterology general geriatric geriatrics gi gyn gynaecology
  gynecology haematology hand health hematology hepatology hospice hospital hospitalist icu immunology infectious
  inpatient intensive internal language maternity medical medicine mental midwifery neonatal nephrology neurological
  neurology neurosurgery nursing nutrition ob obstetric obstetrics occupational office oncology op operative
  ophthalmology optometry orthopaedic orthopaedics orthopedic orthopedics ot otolaryngology outpatient paediatric
  paediatrics pain palliative pediatric pediatrics pharmacy physical physiotherapy plastic podiatry post postnatal
  postoperative practice pre prenatal preoperative primary procedural psychiatric psychiatry psychology psychotherapy pt
  pulmonary pulmonology radiology rehab rehabilitation renal respiratory rheumatology room school service services sleep
  speech spine sports surgery surgical team telemedicine telephone therapy toxicology transplant trauma unit urgent
  urology vascular video virtual ward womens wound

# What the writer of a note may be.
roles: >
  administrator assistant associate attending chief clinician consultant coordinator counsellor counselor dietitian
  director doctor fellow gp hospitalist house intern locum manager matron midwife nurse officer partner pharmacist
  physician physiotherapist practitioner principal professor provider registrar resident scribe secretary sho specialist
  student surgeon technician therapist trainee visitor worker

# What else a signature may hold.
in a signature: >
  advanced and behalf board booking call certified charge clinical cons duty for in junior lead licensed of on
  registered salaried senior social specialty staff the to

# The words with which a title ends.
documents: >
  addendum assessment chart check checklist clerking consult consultation consultations contact documentation encounter
  evaluation examination flowsheet form handoff handover intake journal letter necessity note notes questionnaire
  reconciliation record report review round summary transmission transmittal triage up visit

# The words of a chat model's remarks, of courtesies and of disclaimers.
talk: >
  10 a able about above absolutely accuracy accurate add added adding additional additions addressee adjust adjusted
  adjustments advice after again ahead ai all allowing alongside also alternative am ambient an and another any anything
  anythings apologies apologise apologize appreciate appreciated appreciation are artificial as ask asking assist
  assistance assistant assisted at audio automatically available avoid based be been before below best billing bit both
  box brief briefly bullet bulleted but by call can cannot cant captures care cerner certainly change changed changes
  chart check checked clarification clean clear clinic clinical clinician codes colleague comprehensive concerns concise
  condense condensed confidential confidentiality confusion consideration consult consultation contact contain contains
  content conversation convert copies copy corrected correction corrections could course covers create created d delay
  delete destroy detail detailed details dialogue dictate dictated dictation different discharge disclaimer disclosure
  discussed discussion do doctor document documentation does doesnt don dont draft drafted edit edited edits ehr either
  electronically else email emr encounter end ensure entered entry epic error errors exactly expand expanded fax feel
  file filing final finalize fits flag follow following follows for formal format formats formatted formatting free
  friendly from further generate generated gentleman get given glad good got grammatical grateful great handout handover
  happy has have health help helpful helps her here heres hesitate him his hope how i icd id if ill im immediately in
  inaudible inbox include included information instructions intelligence intended into involving is it its ive judgement
  judgment just keep kept key kind kindly know lady language layout length let letter level licensed like listened
  listening little ll longer looks made main make many may me medical meet meeting message missing mistake model
  modifications modified modify more much must my named narrative need needed needs next not note notes notice notify
  now nursing occur of office ok okay on one only opportunity options or organised organized other otherwise our out
  paragraph part participate parts paste pasting patient patients per physician pick plain pleasant please pleasure
  points polished portions possible prefer prepare prepared prior private privileged problem produce produced
  professional progress prohibited prompt proofread protected provide provided provider providing put queries questions
  reach read ready received recipient recognition record recording referral referring reflects reformat reformatted
  replace reply report request requested required requires reserved review reviewed revise revised revision revisions
  rewrite right rights sample say sbar scribe section sections see seeing sender sent separate session shared sharing
  shorten shortened shorter should signature signed signing simple so soap software solely some something sorry specific
  speech standard strictly structure structured style substitute suggested suit suits summarise summarised summarises
  summarising summarize summarized summarizing summary sure system table tailor take technology template text than thank
  thanks that the their them then therapy there these thing this tidied tightened to today todays together tone tool
  touch transcribed transcript transcription tried turn tweak tweaks two typographical unauthorised unauthorized unclear
  unintended up update updated us use using verified verify version versions very visit voice want was we were what when
  where which whichever while who will with without word wording work works would write writeup written you youd your
  youre youve

# Not one of the closed lists: a rubric's criterion with one of these is about the patient, and not about the writing.
clinical words: >
  abdomen abscess allergy anemia aneurysm angina arm asthma bleeding breath bruit cancer cataract cellulitis chest
  chills cirrhosis clubbing constipation cough cramps cyanosis cyst dementia diabetes diarrhea dizziness ear eczema
  epilepsy fainting fever fracture gallop glaucoma gout hallucinations headache hepatitis hepatomegaly hernia hives
  infection itching jaundice knee leg lung lymphadenopathy mg migraine murmur nausea neck nodule numbness pacemaker pain
  palpitations paralysis phlegm pneumonia pregnant psoriasis rales rash rhonchi seizure sepsis shoulder skin
  splenomegaly stool stridor stroke surgery swelling tenderness throat tingling tremor tuberculosis tumor ulcer urine
  vertigo vomiting wheezing xray
