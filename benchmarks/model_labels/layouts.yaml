- id: uk-renal-bloods-by-date
  kind: table
  note: |
    **Low Clearance Clinic Review**

    Mr Idris Penhallow, 71, has CKD stage 4. More tired since Easter.

    | Test | 9 Jan | 14 May | Units |
    |:--|--:|--:|:--|
    | Creatinine | 212 | 268 | µmol/L |
    | eGFR | 27 | 19 | mL/min |
    | Potassium | 4.8 | **5.9** | mmol/L |
    | Bicarbonate | 23 | not done | mmol/L |

    Hold ramipril. Repeat U&E on Friday.
  claims:
    - text: "Idris Penhallow"
    - text: "71"
    - text: "CKD stage 4"
    - text: "More tired since Easter"
    - text: "212"
      context: ["Creatinine", "9 Jan"]
    - text: "268"
      context: ["Creatinine", "14 May"]
    - text: "27"
      context: ["eGFR", "9 Jan"]
    - text: "19"
      context: ["eGFR", "14 May"]
    - text: "4.8"
      context: ["Potassium", "9 Jan"]
    - text: "5.9"
      context: ["Potassium", "14 May"]
    - text: "23"
      context: ["Bicarbonate", "9 Jan"]
    - text: "not done"
      context: ["Bicarbonate", "14 May"]
    - text: "Hold ramipril"
    - text: "Repeat U&E on Friday"
  not_claims:
    - "Low Clearance Clinic Review"
    - "Test"
    - "Units"

- id: india-opd-rx-tabs
  kind: table
  note: |
    OPD PRESCRIPTION
    Name	Smt. Kamala Venkataraman	Age/Sex	58/F
    Diagnosis	T2DM with peripheral neuropathy

    S.No	Medicine	Dosage	Timing	Duration
    1	Tab Glycomet 500 mg	1-0-1	After food	30 days
    2	Cap Pregabalin 75 mg	0-0-1	At bedtime	14 days
    3	Tab Pan 40	1-0-0	Empty stomach	10 days

    Review with FBS/PPBS after one month.
    Dr. S. Raghunathan, MD (Gen Med)
    Not valid for medico-legal purposes
  claims:
    - text: "Kamala Venkataraman"
    - text: "58/F"
    - text: "T2DM with peripheral neuropathy"
    - text: "Tab Glycomet 500 mg"
    - text: "1-0-1"
      context: ["Glycomet"]
    - text: "After food"
      context: ["Glycomet"]
    - text: "30 days"
      context: ["Glycomet"]
    - text: "Cap Pregabalin 75 mg"
    - text: "0-0-1"
      context: ["Pregabalin"]
    - text: "At bedtime"
      context: ["Pregabalin"]
    - text: "14 days"
      context: ["Pregabalin"]
    - text: "Tab Pan 40"
    - text: "1-0-0"
      context: ["Pan 40"]
    - text: "Empty stomach"
      context: ["Pan 40"]
    - text: "10 days"
      context: ["Pan 40"]
    - text: "Review with FBS/PPBS"
  not_claims:
    - "OPD PRESCRIPTION"
    - "S.No"
    - "Medicine"
    - "Dosage"
    - "Timing"
    - "Duration"
    - "Dr. S. Raghunathan"
    - "Not valid for medico-legal purposes"

- id: au-physio-aligned-rom
  kind: table
  note: |
    Physiotherapy Progress Note

    Bronte is nine weeks post cuff repair. Sleeping through the night now.

    Movement            Left      Right     End feel
    ------------------  --------  --------  ----------
    Flexion             175       120       capsular
    Abduction           170       95        guarded
    External rotation   80        35        firm

    Commence yellow theraband rows. No overhead lifting at work.

    Lachlan Treloar APAM
  claims:
    - text: "Bronte"
    - text: "nine weeks post cuff repair"
    - text: "Sleeping through the night"
    - text: "175"
      context: ["Flexion", "Left"]
    - text: "120"
      context: ["Flexion", "Right"]
    - text: "capsular"
      context: ["Flexion", "End feel"]
    - text: "170"
      context: ["Abduction", "Left"]
    - text: "95"
      context: ["Abduction", "Right"]
    - text: "guarded"
      context: ["Abduction", "End feel"]
    - text: "80"
      context: ["External rotation", "Left"]
    - text: "35"
      context: ["External rotation", "Right"]
    - text: "firm"
      context: ["External rotation", "End feel"]
    - text: "Commence yellow theraband rows"
    - text: "No overhead lifting"
  not_claims:
    - "Physiotherapy Progress Note"
    - "Movement"
    - "Lachlan Treloar APAM"

- id: ca-prenatal-headerless
  kind: table
  note: |
    ### Prenatal Visit

    | Patient | Maëlle Thibodeau |
    |---|---|
    | Gestation | 32+4 weeks |
    | Parity | G3P1 |
    | Vitals | BP 118/74 \| HR 86 |
    | Fundal height | 31 cm |
    | FHR | 144 |
    | Presentation | Breech |
    | Bleeding | No |
    | Proteinuria | Nil |
    | Tdap | Given today<br>left deltoid |
    | **Ultrasound at 36 weeks** | |
  claims:
    - text: "Maëlle Thibodeau"
    - text: "32+4 weeks"
      context: ["Gestation"]
    - text: "G3P1"
    - text: "BP 118/74"
    - text: "HR 86"
    - text: "31 cm"
      context: ["Fundal height"]
    - text: "144"
      context: ["FHR"]
    - text: "Breech"
    - text: "Bleeding"
      means: denied
    - text: "Proteinuria"
      means: denied
    - text: "Given today"
      context: ["Tdap"]
    - text: "left deltoid"
      context: ["Tdap"]
    - text: "Ultrasound at 36 weeks"
  not_claims:
    - "Prenatal Visit"

- id: us-derm-no-outer-bars
  kind: table
  note: |
    Full Body Skin Check

    64-year-old man, retired roofer, with prior melanoma in situ.

    Site | Morphology | Impression | Action
    --- | --- | --- | ---
    Left helix | 6 mm pearly papule | r/o BCC | Shave biopsy
    Vertex scalp | Gritty pink macules | Actinic keratoses | Cryotherapy x3
    Mid back | Waxy brown plaque | Seborrheic keratosis | Reassured

    Table 1. Lesion summary

    Return in six months.
  claims:
    - text: "64-year-old man"
    - text: "retired roofer"
    - text: "prior melanoma in situ"
    - text: "6 mm pearly papule"
      context: ["Left helix"]
    - text: "r/o BCC"
      context: ["Left helix"]
    - text: "Shave biopsy"
      context: ["Left helix"]
    - text: "Gritty pink macules"
      context: ["Vertex scalp"]
    - text: "Actinic keratoses"
      context: ["Vertex scalp"]
    - text: "Cryotherapy x3"
      context: ["Vertex scalp"]
    - text: "Waxy brown plaque"
      context: ["Mid back"]
    - text: "Seborrheic keratosis"
      context: ["Mid back"]
    - text: "Reassured"
      context: ["Mid back"]
    - text: "Return in six months"
  not_claims:
    - "Site"
    - "Morphology"
    - "Impression"
    - "Action"
    - "Lesion summary"

- id: us-urgent-care-ballot
  kind: boxes
  note: |
    URGENT CARE ENCOUNTER
    Deshawn Whitlock, 29 M, sore throat for three days.

    Review of Systems (check all that apply)
    ☒ Fever   ☐ Cough   ☒ Odynophagia
    ☐ Rash   ☒ Headache   ☐ Drooling

    Exam
    ☑ Tonsillar exudate
    ☑ Tender anterior cervical nodes
    ☐ Trismus

    Rapid strep: ☒ Positive ☐ Negative
    Amoxicillin 500 mg BID for ten days.
  claims:
    - text: "Deshawn Whitlock"
    - text: "29 M"
    - text: "sore throat for three days"
    - text: "Fever"
      means: affirmed
    - text: "Odynophagia"
      means: affirmed
    - text: "Headache"
      means: affirmed
    - text: "Tonsillar exudate"
      means: affirmed
    - text: "Tender anterior cervical nodes"
      means: affirmed
    - text: "Positive"
      context: ["Rapid strep"]
      means: affirmed
    - text: "Amoxicillin 500 mg BID"
  not_claims:
    - "URGENT CARE ENCOUNTER"
    - "Review of Systems"
    - "check all that apply"
    - "Exam"

- id: uk-preop-yes-no
  kind: boxes
  note: |
    Pre-operative Assessment Questionnaire
    Please mark one box on each line.

    Mrs Olwen Prydderch, listed for laparoscopic cholecystectomy.

    Previous general anaesthetic?   Yes [X]  No [ ]
    Malignant hyperthermia?         Yes [ ]  No [X]
    Sleep apnoea?                   Yes [ ]  No [X]
    Taking anticoagulants?          Yes [X]  No [ ]
       If yes, give details: edoxaban 60 mg
    Loose teeth?                    Yes [ ]  No [X]

    ASA grade:  ( ) 1   (x) 2   ( ) 3

    Completed by Sister J. Amankwah
  claims:
    - text: "Olwen Prydderch"
    - text: "listed for laparoscopic cholecystectomy"
    - text: "Previous general anaesthetic"
      means: affirmed
    - text: "Malignant hyperthermia"
      means: denied
    - text: "Sleep apnoea"
      means: denied
    - text: "Taking anticoagulants"
      means: affirmed
    - text: "edoxaban 60 mg"
    - text: "Loose teeth"
      means: denied
    - text: "2"
      context: ["ASA grade"]
      means: affirmed
  not_claims:
    - "Pre-operative Assessment Questionnaire"
    - "Please mark one box"
    - "Completed by Sister J. Amankwah"

- id: au-aged-care-trailing-ticks
  kind: boxes
  note: |
    Post-Fall Checklist

    Resident: Mavis Kowalczyk
    Found beside her bed at 0415 hrs.

    Witnessed ✗
    Head strike ✗
    Skin tear ✓ (right forearm, 3 cm)
    Hip pain ✗
    Able to weight bear ✓
    Daughter notified ✔
    Ambulance called ✘

    Neuro obs half-hourly. Sensor mat now in place.

    Key: ✓ = yes, ✗ = no
    T. Nguyen RN
  claims:
    - text: "Mavis Kowalczyk"
    - text: "Found beside her bed"
    - text: "0415 hrs"
    - text: "Witnessed"
      means: denied
    - text: "Head strike"
      means: denied
    - text: "Skin tear"
      means: affirmed
    - text: "right forearm, 3 cm"
      context: ["Skin tear"]
    - text: "Hip pain"
      means: denied
    - text: "Able to weight bear"
      means: affirmed
    - text: "Daughter notified"
      means: affirmed
    - text: "Ambulance called"
      means: denied
    - text: "Neuro obs half-hourly"
    - text: "Sensor mat now in place"
  not_claims:
    - "Post-Fall Checklist"
    - "Key:"
    - "T. Nguyen RN"

- id: ca-counselling-tasklist
  kind: boxes
  note: |
    ## Session Record

    Client attended by video from Moncton. Reports two panic attacks this week.

    **Interventions used**
    - [x] Psychoeducation
    - [x] Interoceptive exposure
    - [ ] EMDR
    - [X] Thought record reviewed

    **Risk screen**
    - Suicidal ideation: ○ Present ● Absent
    - Self-harm: ○ Yes ◉ No
    - Alcohol misuse: ◉ Yes ○ No

    Next appointment in two weeks.

    _Noor Haddad, MSW, RSW_
  claims:
    - text: "attended by video from Moncton"
    - text: "two panic attacks this week"
    - text: "Psychoeducation"
      means: affirmed
    - text: "Interoceptive exposure"
      means: affirmed
    - text: "Thought record reviewed"
      means: affirmed
    - text: "Suicidal ideation"
      means: denied
    - text: "Self-harm"
      means: denied
    - text: "Alcohol misuse"
      means: affirmed
    - text: "Next appointment in two weeks"
  not_claims:
    - "Session Record"
    - "Interventions used"
    - "Risk screen"
    - "Noor Haddad, MSW, RSW"

- id: india-tb-screen-emoji
  kind: boxes
  note: |
    *Teleconsultation Summary*
    Rafiq Ansari, 43 yrs, powerloom worker from Bhiwandi

    *Symptom checklist*
    ✅ Cough over 2 weeks
    ✅ Evening rise of temperature
    ❌ Haemoptysis
    ✅ Weight loss
    ❌ Past ATT

    *Investigations advised*
    [√] Sputum CBNAAT  [√] Chest X-ray PA  [_] Mantoux  [√] HIV serology

    Get well soon 🙏
  claims:
    - text: "Rafiq Ansari"
    - text: "43 yrs"
    - text: "powerloom worker from Bhiwandi"
    - text: "Cough over 2 weeks"
      means: affirmed
    - text: "Evening rise of temperature"
      means: affirmed
    - text: "Haemoptysis"
      means: denied
    - text: "Weight loss"
      means: affirmed
    - text: "Past ATT"
      means: denied
    - text: "Sputum CBNAAT"
      context: ["Investigations advised"]
      means: affirmed
    - text: "Chest X-ray PA"
      context: ["Investigations advised"]
      means: affirmed
    - text: "HIV serology"
      context: ["Investigations advised"]
      means: affirmed
  not_claims:
    - "Teleconsultation Summary"
    - "Symptom checklist"
    - "Get well soon"

- id: us-ed-plus-minus
  kind: signs
  note: |
    ED Provider Note
    22F with RLQ pain since last night.
    ROS: + nausea, + anorexia, - vomiting, - dysuria, - vaginal bleeding
    Abd: +guarding, -rebound, +Rovsing
    hCG (-), leuk esterase (-)
    WBC 14.2
    MDM: Concern for appendicitis. CT abdomen/pelvis ordered. NPO. Surgery paged.
  claims:
    - text: "22F"
    - text: "RLQ pain since last night"
    - text: "nausea"
      means: affirmed
    - text: "anorexia"
      means: affirmed
    - text: "vomiting"
      means: denied
    - text: "dysuria"
      means: denied
    - text: "vaginal bleeding"
      means: denied
    - text: "guarding"
      means: affirmed
    - text: "rebound"
      means: denied
    - text: "Rovsing"
      means: affirmed
    - text: "hCG"
      means: denied
    - text: "leuk esterase"
      means: denied
    - text: "WBC 14.2"
    - text: "Concern for appendicitis"
    - text: "CT abdomen/pelvis ordered"
    - text: "NPO"
    - text: "Surgery paged"
  not_claims:
    - "ED Provider Note"

- id: uk-gp-ve-and-degree
  kind: signs
  note: |
    Duty doctor triage
    Hx: 4/7 productive cough, green phlegm. SOB -ve, pleuritic pain -ve, rigors +ve. Ex-smoker.
    O/E: T 38.1, sats 95% RA. °cyanosis °calf swelling. Creps ++ L base. Wheeze nil.
    Imp: ?early CAP
    Rx doxycycline 5/7, safety-netted re 111 if worse.
  claims:
    - text: "4/7 productive cough"
    - text: "green phlegm"
    - text: "SOB"
      means: denied
    - text: "pleuritic pain"
      means: denied
    - text: "rigors"
      means: affirmed
    - text: "Ex-smoker"
    - text: "T 38.1"
    - text: "sats 95% RA"
    - text: "cyanosis"
      means: denied
    - text: "calf swelling"
      means: denied
    - text: "Creps"
      means: affirmed
    - text: "L base"
      context: ["Creps"]
    - text: "Wheeze"
      means: denied
    - text: "early CAP"
    - text: "doxycycline 5/7"
    - text: "safety-netted re 111"
  not_claims:
    - "Duty doctor triage"

- id: india-ward-picle
  kind: signs
  note: |
    CASE SHEET
    52 y/o male, c/o abdominal distension x 1 month
    K/C/O alcoholic liver disease

    General Examination
    Pallor (+)   Icterus (++)   Clubbing (-)
    Cyanosis (-)   Pedal oedema (+)

    Systemic Examination
    CVS - S1S2 +
    P/A - shifting dullness +
    CNS - asterixis absent

    HBsAg: -ve
    Adv: diagnostic ascitic tap, salt restriction
  claims:
    - text: "52 y/o male"
    - text: "abdominal distension x 1 month"
    - text: "alcoholic liver disease"
    - text: "Pallor"
      means: affirmed
    - text: "Icterus"
      means: affirmed
    - text: "Clubbing"
      means: denied
    - text: "Cyanosis"
      means: denied
    - text: "Pedal oedema"
      means: affirmed
    - text: "S1S2"
      means: affirmed
    - text: "shifting dullness"
      means: affirmed
    - text: "asterixis"
      means: denied
    - text: "HBsAg"
      means: denied
    - text: "diagnostic ascitic tap"
    - text: "salt restriction"
  not_claims:
    - "CASE SHEET"
    - "General Examination"
    - "Systemic Examination"

- id: au-child-health-colon-values
  kind: signs
  note: |
    Nurse Phone Triage Record
    Mum calling about Archie, 14 months, loose stools since Sunday.

    fever:none
    vomiting:yes
    blood in nappy:no
    lethargy:N
    tolerating fluids:Y
    rash:nil
    wet nappies:4 today
    travel: denies; sick contacts: daycare

    Advised Hydralyte in small sips. GP review tomorrow if not settling.
    Calls are recorded for quality purposes.
  claims:
    - text: "Mum calling"
    - text: "Archie"
    - text: "14 months"
    - text: "loose stools since Sunday"
    - text: "fever"
      means: denied
    - text: "vomiting"
      means: affirmed
    - text: "blood in nappy"
      means: denied
    - text: "lethargy"
      means: denied
    - text: "tolerating fluids"
      means: affirmed
    - text: "rash"
      means: denied
    - text: "4 today"
      context: ["wet nappies"]
    - text: "travel"
      means: denied
    - text: "daycare"
      context: ["sick contacts"]
    - text: "Hydralyte in small sips"
    - text: "GP review tomorrow"
  not_claims:
    - "Nurse Phone Triage Record"
    - "Calls are recorded"

- id: ca-neuro-one-sign-per-line
  kind: signs
  note: |
    Headache Clinic Intake

    Throbbing left temporal pain, six days a month.

    Associated features
    (+) photophobia
    (+) visual aura
    (−) tearing
    (−) jaw claudication

    Red flags
    Ø thunderclap onset
    Ø night waking

    Examination
    – papilledema: neg
    – pronator drift: neg
    – occipital tenderness: pos

    Trial of rizatriptan 10 mg +/- naproxen.
  claims:
    - text: "Throbbing left temporal pain"
    - text: "six days a month"
    - text: "photophobia"
      means: affirmed
    - text: "visual aura"
      means: affirmed
    - text: "tearing"
      means: denied
    - text: "jaw claudication"
      means: denied
    - text: "thunderclap onset"
      means: denied
    - text: "night waking"
      means: denied
    - text: "papilledema"
      means: denied
    - text: "pronator drift"
      means: denied
    - text: "occipital tenderness"
      means: affirmed
    - text: "rizatriptan 10 mg"
    - text: "naproxen"
  not_claims:
    - "Headache Clinic Intake"
    - "Associated features"
    - "Red flags"
    - "Examination"
- id: us-hospitalist-hash-problems
  kind: list
  note: |
    Assessment & Plan

    Hospital day 3 for Ms. Loretta Baumgartner.

    # Acute on chronic HFrEF
    - net negative 1.8 L
    - continue IV furosemide
    - daily weights

    # AKI
    - improving
    - hold lisinopril

    #Hypokalemia
    -replete to goal 4

    # Atrial fibrillation
    - rate controlled
    - apixaban

    FEN: cardiac diet
    Code: DNR/DNI
    Dispo: SNF
  claims:
    - text: "Hospital day 3"
    - text: "Loretta Baumgartner"
    - text: "Acute on chronic HFrEF"
    - text: "net negative 1.8 L"
    - text: "continue IV furosemide"
    - text: "daily weights"
    - text: "AKI"
    - text: "improving"
      context: ["AKI"]
    - text: "hold lisinopril"
    - text: "Hypokalemia"
    - text: "replete to goal 4"
      context: ["Hypokalemia"]
    - text: "Atrial fibrillation"
    - text: "rate controlled"
      context: ["Atrial fibrillation"]
    - text: "apixaban"
    - text: "cardiac diet"
    - text: "DNR/DNI"
    - text: "SNF"
      context: ["Dispo"]
  not_claims:
    - "Assessment & Plan"

- id: uk-frailty-nested-family
  kind: list
  note: |
    Comprehensive Geriatric Assessment

    • Past medical history
        ◦ Osteoporosis
        ◦ Glaucoma
        ◦ Gout
    • Family history
        ◦ Mother
            ▪ Alzheimer's
        ◦ Brother
            ▪ Stroke aged 66
    • Allergies
        ◦ Codeine
        ◦ Trimethoprim
    • Medicines stopped today
        ◦ Amitriptyline
        ◦ Oxybutynin
    • Social history
        ◦ Widowed
        ◦ Carers twice daily
  claims:
    - text: "Osteoporosis"
    - text: "Glaucoma"
    - text: "Gout"
    - text: "Alzheimer's"
      context: ["Mother"]
    - text: "Stroke aged 66"
      context: ["Brother"]
    - text: "Codeine"
      context: ["Allergies"]
    - text: "Trimethoprim"
      context: ["Allergies"]
    - text: "Amitriptyline"
      context: ["Medicines stopped today"]
    - text: "Oxybutynin"
      context: ["Medicines stopped today"]
    - text: "Widowed"
    - text: "Carers twice daily"
  not_claims:
    - "Comprehensive Geriatric Assessment"
    - "Past medical history"
    - "Social history"

- id: au-care-plan-lettered
  kind: list
  note: |
    GP Management Plan

    1) COPD
       a) Two flare-ups this winter
       b) Step up to Trelegy
       c) Referrals:
          i. pulmonary rehab
          ii. Quitline
    2) Osteoarthritis
       a) Left knee
          i. small effusion
          ii. X-ray requested
       b) Right hip
          i. pain-free since injection
    3) Insomnia

    Copy offered to Mr Papadakis.
  claims:
    - text: "COPD"
    - text: "Two flare-ups this winter"
      context: ["COPD"]
    - text: "Step up to Trelegy"
    - text: "pulmonary rehab"
      context: ["Referrals"]
    - text: "Quitline"
      context: ["Referrals"]
    - text: "Osteoarthritis"
    - text: "small effusion"
      context: ["Left knee"]
    - text: "X-ray requested"
      context: ["Left knee"]
    - text: "pain-free since injection"
      context: ["Right hip"]
    - text: "Insomnia"
    - text: "Copy offered"
    - text: "Mr Papadakis"
  not_claims:
    - "GP Management Plan"

- id: india-dental-decimal
  kind: list
  note: |
    DENTAL TREATMENT RECORD
    1. Chief Complaint
    1.1 Night pain in lower right jaw
    2. Findings
    2.1 Tooth 46
    2.1.1 Deep occlusal caries
    2.1.2 Tender on percussion
    2.2 Tooth 38
    2.2.1 Mesioangular impaction
    3. Habits
    3.1 Gutkha
    4. Treatment Done
    4.1 Access opening under LA
    4.2 Calcium hydroxide dressing
    5. Recall after one week
  claims:
    - text: "Night pain in lower right jaw"
    - text: "Deep occlusal caries"
      context: ["Tooth 46"]
    - text: "Tender on percussion"
      context: ["Tooth 46"]
    - text: "Mesioangular impaction"
      context: ["Tooth 38"]
    - text: "Gutkha"
    - text: "Access opening under LA"
    - text: "Calcium hydroxide dressing"
    - text: "Recall after one week"
  not_claims:
    - "DENTAL TREATMENT RECORD"
    - "Chief Complaint"
    - "Findings"
    - "Treatment Done"

- id: ca-oncology-denies-parent
  kind: list
  note: |
    Systemic Therapy Toxicity Review

    Gurpreet Dhaliwal, before cycle 5 of FOLFOX.

    Reports:
    * Fatigue
    * Cold-triggered tingling in the fingertips, lasting
      about four days after each infusion

    Denies:
    * Mucositis
    * Diarrhea
    * Fever

    Next steps:
    → Reduce oxaliplatin by 20%
    → CBC
    → Restaging CT in August
  claims:
    - text: "Gurpreet Dhaliwal"
    - text: "cycle 5 of FOLFOX"
    - text: "Fatigue"
    - text: "Cold-triggered tingling in the fingertips"
    - text: "four days after each infusion"
      context: ["tingling"]
    - text: "Mucositis"
      context: ["Denies"]
    - text: "Diarrhea"
      context: ["Denies"]
    - text: "Fever"
      context: ["Denies"]
    - text: "Reduce oxaliplatin by 20%"
    - text: "CBC"
    - text: "Restaging CT in August"
  not_claims:
    - "Systemic Therapy Toxicity Review"
    - "Next steps"

- id: us-peds-markdown-dx-headings
  kind: headings
  note: |
    # Pediatric Sick Visit
    ## Mateo Quintanilla, 4 years

    ### History of Present Illness
    Tugging at his ear since Monday. Eating normally.

    ### Physical Exam
    #### Right ear
    Bulging and erythematous TM.
    #### Left ear
    Clear.

    ### Assessment
    #### Acute Otitis Media
    High-dose amoxicillin for 7 days.
    #### Eczema

    ### Recheck in 48 Hours
  claims:
    - text: "Mateo Quintanilla"
    - text: "4 years"
    - text: "Tugging at his ear"
    - text: "Eating normally"
    - text: "Bulging and erythematous TM"
      context: ["Right ear"]
    - text: "Clear"
      context: ["Left ear"]
    - text: "Acute Otitis Media"
    - text: "High-dose amoxicillin for 7 days"
    - text: "Eczema"
    - text: "Recheck in 48 Hours"
  not_claims:
    - "Pediatric Sick Visit"
    - "History of Present Illness"
    - "Physical Exam"
    - "Assessment"

- id: uk-psych-underlined
  kind: headings
  note: |
    Home Treatment Team Contact
    ===========================

    Circumstances
    -------------
    Seen at his flat with partner present. Has
    not slept for three nights.

    Mental State Examination
    ------------------------
    Speech
    ~~~~~~
    Pressured.

    Insight
    ~~~~~~~
    Partial.

    Hypomanic relapse
    -----------------
    Olanzapine increased to 15 mg.

    Risk and Safeguarding
    ---------------------
    Overspending online. No children at the address.
  claims:
    - text: "Seen at his flat"
    - text: "partner present"
    - text: "not slept for three nights"
    - text: "Pressured"
      context: ["Speech"]
    - text: "Partial"
      context: ["Insight"]
    - text: "Hypomanic relapse"
    - text: "Olanzapine increased to 15 mg"
    - text: "Overspending online"
    - text: "No children at the address"
  not_claims:
    - "Home Treatment Team Contact"
    - "Circumstances"
    - "Mental State Examination"
    - "Risk and Safeguarding"

- id: india-usg-capitals
  kind: headings
  note: |
    DEPARTMENT OF RADIODIAGNOSIS
    ULTRASONOGRAPHY REPORT

    MR. TAPAN MOHANTY   47 YEARS

    LIVER
    Enlarged, 16.8 cm, with raised echotexture.

    GALL BLADDER
    Well distended. No calculus.

    LEFT KIDNEY
    7 mm lower pole stone.

    IMPRESSION
    GRADE II FATTY CHANGE
    NON-OBSTRUCTIVE NEPHROLITHIASIS

    ADVISED NCCT KUB

    *** END OF REPORT ***
  claims:
    - text: "TAPAN MOHANTY"
    - text: "47 YEARS"
    - text: "Enlarged, 16.8 cm"
      context: ["LIVER"]
    - text: "raised echotexture"
      context: ["LIVER"]
    - text: "Well distended"
      context: ["GALL BLADDER"]
    - text: "No calculus"
      context: ["GALL BLADDER"]
    - text: "7 mm lower pole stone"
      context: ["LEFT KIDNEY"]
    - text: "GRADE II FATTY CHANGE"
    - text: "NON-OBSTRUCTIVE NEPHROLITHIASIS"
    - text: "ADVISED NCCT KUB"
  not_claims:
    - "DEPARTMENT OF RADIODIAGNOSIS"
    - "ULTRASONOGRAPHY REPORT"
    - "IMPRESSION"
    - "END OF REPORT"

- id: au-podiatry-one-line
  kind: headings
  note: |
    PODIATRY CONSULT NOTE S: Left heel pain for two months, worst on first steps. Plays netball twice weekly. O: Tender medial calcaneal tubercle. Windlass test positive. Pedal pulses palpable. A: Plantar fasciopathy. P: Low-dye taping applied; calf stretches daily; review in a fortnight. Signed: K. Marchetti, Podiatrist
  claims:
    - text: "Left heel pain for two months"
    - text: "worst on first steps"
    - text: "Plays netball twice weekly"
    - text: "Tender medial calcaneal tubercle"
    - text: "Windlass test positive"
    - text: "Pedal pulses palpable"
    - text: "Plantar fasciopathy"
    - text: "Low-dye taping applied"
    - text: "calf stretches daily"
    - text: "review in a fortnight"
  not_claims:
    - "PODIATRY CONSULT NOTE"
    - "K. Marchetti, Podiatrist"

- id: ca-slp-bold-lines
  kind: headings
  note: |
    **Speech-Language Pathology Note**

    **Reason for Referral**
    Coughing at meals after a pontine infarct.

    **Bedside Observations:**
    Wet voice with thin liquids. Managed purée without residue.

    **Moderate Oropharyngeal Dysphagia**

    __Recommendations__
    **No straws**
    **Mildly thick fluids only**
    Videofluoroscopy booked for Thursday.

    **Education Provided** — Wife shown chin-tuck positioning.

    ***
    Élise Gauthier, S-LP(C)
  claims:
    - text: "Coughing at meals"
    - text: "pontine infarct"
    - text: "Wet voice with thin liquids"
    - text: "Managed purée without residue"
    - text: "Moderate Oropharyngeal Dysphagia"
    - text: "No straws"
    - text: "Mildly thick fluids only"
    - text: "Videofluoroscopy booked for Thursday"
    - text: "Wife shown chin-tuck positioning"
  not_claims:
    - "Speech-Language Pathology Note"
    - "Reason for Referral"
    - "Bedside Observations"
    - "Recommendations"
    - "Élise Gauthier"

- id: uk-cardiology-letter-ps
  kind: letter
  note: |
    Wexcombe Hospitals NHS Foundation Trust
    Private and Confidential

    Clinic date: 6 February 2025

    Dear Dr Fairweather

    Re: Mr Alun Threadgold, DOB 17/08/1951

    Diagnosis: Severe aortic stenosis

    He becomes breathless after one flight of stairs but has not fainted. Echo shows a mean gradient of 48 mmHg. I have referred him for TAVI.

    Yours sincerely

    Dr Miriam Osei
    Consultant Cardiologist
    Dictated but not signed to avoid delay

    P.S. Please stop his isosorbide mononitrate.
  claims:
    - text: "6 February 2025"
    - text: "Alun Threadgold"
    - text: "17/08/1951"
    - text: "Severe aortic stenosis"
    - text: "breathless after one flight"
    - text: "has not fainted"
    - text: "mean gradient of 48 mmHg"
    - text: "referred him for TAVI"
    - text: "stop his isosorbide mononitrate"
  not_claims:
    - "Wexcombe Hospitals NHS Foundation Trust"
    - "Private and Confidential"
    - "Dear Dr Fairweather"
    - "Yours sincerely"
    - "Dr Miriam Osei"
    - "Consultant Cardiologist"
    - "Dictated but not signed"

- id: au-gastro-referral-wrapped
  kind: letter
  note: |
    Banksia Road Family Practice
    Ph (03) 5550 0142 | Fax (03) 5550 0143

    Dear Colleague,

    Thank you for seeing Tamsin Okafor, aged 38, who has
    had bloating for a year. Her ferritin is 6 and coeliac
    serology is strongly positive. She is still eating
    gluten. I would be grateful if you would consider
    gastroscopy.

    Please do not hesitate to contact me.

    Kind regards,
    Dr Hamish Voss FRACGP
    Provider No. 0000000X

    Allergies: latex
  claims:
    - text: "Tamsin Okafor"
    - text: "aged 38"
    - text: "bloating for a year"
    - text: "ferritin is 6"
    - text: "serology is strongly positive"
      context: ["coeliac"]
    - text: "She is still eating"
      context: ["gluten"]
    - text: "gastroscopy"
    - text: "latex"
      context: ["Allergies"]
  not_claims:
    - "Banksia Road Family Practice"
    - "5550 0142"
    - "Dear Colleague"
    - "do not hesitate to contact me"
    - "Kind regards"
    - "Dr Hamish Voss FRACGP"
    - "Provider No. 0000000X"

- id: us-portal-message
  kind: letter
  note: |
    From: Endocrinology Care Team
    Subject: Your recent results

    Hi Rosalind,

    I hope this message finds you well. Your TSH came back at 8.7, so your thyroid is still underactive. Let's raise levothyroxine to 88 mcg (take it apart from your calcium). We'll repeat labs in six weeks.

    Take care, and good luck with your knee surgery on Tuesday!

    Warmly,
    Joy Castellano, FNP-C

    Do not use this portal for emergencies.
  claims:
    - text: "Rosalind"
    - text: "TSH came back at 8.7"
    - text: "thyroid is still underactive"
    - text: "raise levothyroxine to 88 mcg"
    - text: "apart from your calcium"
    - text: "repeat labs in six weeks"
    - text: "knee surgery on Tuesday"
  not_claims:
    - "Endocrinology Care Team"
    - "Your recent results"
    - "this message finds you well"
    - "Warmly"
    - "Joy Castellano, FNP-C"
    - "Do not use this portal"

- id: india-fitness-certificate
  kind: letter
  note: |
    MEDICAL CERTIFICATE

    TO WHOMSOEVER IT MAY CONCERN

    Respected Sir/Madam,

    This is to certify that Kum. Ananya Deshpande, aged 20 years, was admitted on 03.09.2024 with dengue fever. Her lowest platelet count was 42,000. No transfusion was required. She is fit to resume college from 16.09.2024.

    Thanking you,
    Yours faithfully,
    Sd/-
    (Dr. Vivek Kulkarni)
    Reg. No. 00/1234

    N.B.: To avoid contact sports for a month.
  claims:
    - text: "Ananya Deshpande"
    - text: "aged 20 years"
    - text: "admitted on 03.09.2024"
    - text: "dengue fever"
    - text: "platelet count was 42,000"
    - text: "No transfusion was required"
    - text: "fit to resume college"
    - text: "16.09.2024"
    - text: "avoid contact sports"
  not_claims:
    - "MEDICAL CERTIFICATE"
    - "TO WHOMSOEVER IT MAY CONCERN"
    - "Respected Sir/Madam"
    - "Thanking you"
    - "Yours faithfully"
    - "Dr. Vivek Kulkarni"
    - "Reg. No. 00/1234"

- id: ca-rheum-fax-addendum
  kind: letter
  note: |
    FAX TRANSMISSION — Page 1 of 1

    Dear Dr. Lachance: Thank you for this referral. Wendell Cardinal is a 55-year-old welder with ninety minutes of morning stiffness. I counted eight swollen joints. Anti-CCP is elevated. We started methotrexate 15 mg weekly.

    Thank you for involving me in his care.

    Sincerely, Ingrid Solheim, MD, FRCPC
    IS/kb
    cc: Health Records

    Addendum: Hepatitis B core antibody returned reactive.

    If received in error, please destroy this fax.
  claims:
    - text: "Wendell Cardinal"
    - text: "55-year-old welder"
    - text: "ninety minutes of morning stiffness"
    - text: "eight swollen joints"
    - text: "Anti-CCP is elevated"
    - text: "methotrexate 15 mg weekly"
    - text: "core antibody returned reactive"
  not_claims:
    - "FAX TRANSMISSION"
    - "Page 1 of 1"
    - "Dear Dr. Lachance"
    - "Thank you for this referral"
    - "involving me in his care"
    - "Ingrid Solheim, MD, FRCPC"
    - "IS/kb"
    - "cc: Health Records"
    - "please destroy this fax"
- id: us-chat-fenced-soap
  kind: chat
  note: |
    Certainly! Here's a concise SOAP note based on the transcript you provided:

    ```markdown
    ## Subjective
    Nocturia four times nightly. Weak stream. Denies hematuria.

    ## Objective
    Smooth 50 g prostate. PVR 140 mL.

    ## Assessment
    BPH

    ## Plan
    Start tamsulosin 0.4 mg.
    ```

    Let me know if you'd like a shorter version or billing codes!
  claims:
    - text: "Nocturia four times nightly"
    - text: "Weak stream"
    - text: "Denies hematuria"
    - text: "Smooth 50 g prostate"
    - text: "PVR 140 mL"
    - text: "BPH"
    - text: "Start tamsulosin 0.4 mg"
  not_claims:
    - "Certainly!"
    - "Here's a concise SOAP note"
    - "Subjective"
    - "Objective"
    - "Assessment"
    - "Plan"
    - "Let me know if you'd like"

- id: uk-chat-claim-in-preamble
  kind: chat
  note: |
    Of course. Below is the write-up for Mrs Bhatti, the 51-year-old with perimenopausal flushes.

    ---

    **History:** Night sweats most nights. Periods now irregular. No migraine.
    **Examination:** BP 126/80.
    **Management:** Evorel 50 patches with Utrogestan.

    ---

    I've used British spelling throughout. Note that her sister had a DVT, which you may wish to code. Would you like a patient leaflet as well?
  claims:
    - text: "Mrs Bhatti"
    - text: "51-year-old"
    - text: "perimenopausal flushes"
    - text: "Night sweats most nights"
    - text: "Periods now irregular"
    - text: "No migraine"
    - text: "BP 126/80"
    - text: "Evorel 50 patches"
    - text: "Utrogestan"
    - text: "her sister had a DVT"
  not_claims:
    - "Of course"
    - "used British spelling throughout"
    - "Would you like a patient leaflet"

- id: au-chat-apology-revision
  kind: chat
  note: |
    You're right, and I apologise for the mix-up. The fracture is on the left side.

    Here is the corrected version:

    > **Fracture Clinic Note**
    > Kai came off a scooter on Saturday.
    > X-ray shows a distal radius buckle.
    > Neurovascularly intact.
    > Removable splint for three weeks [no trampolining until then].

    *AI-generated content may contain errors. Please review before filing.*
  claims:
    - text: "fracture is on the left side"
    - text: "Kai"
    - text: "came off a scooter on Saturday"
    - text: "distal radius buckle"
    - text: "Neurovascularly intact"
    - text: "Removable splint for three weeks"
    - text: "no trampolining"
  not_claims:
    - "I apologise for the mix-up"
    - "Here is the corrected version"
    - "Fracture Clinic Note"
    - "AI-generated content may contain errors"
    - "Please review before filing"

- id: india-chat-emoji-options
  kind: chat
  note: |
    Sure, Doctor 👍 I have translated the Hindi conversation into English.

    ### 🩺 Complaints
    Blurred vision in both eyes for 8 months, with glare while driving.

    ### 🔍 Findings
    Vision 6/36 RE and 6/18 LE. Nuclear sclerosis grade 3.

    ### 💊 Advice
    Right phaco with IOL next week.

    If you want, I can also:
    - Convert this into a printable PDF
    - Make a one-line summary

    Hope this helps!
  claims:
    - text: "Blurred vision in both eyes"
    - text: "for 8 months"
    - text: "glare while driving"
    - text: "6/36 RE"
    - text: "6/18 LE"
    - text: "Nuclear sclerosis grade 3"
    - text: "Right phaco with IOL"
  not_claims:
    - "Sure, Doctor"
    - "I have translated"
    - "Complaints"
    - "Findings"
    - "Advice"
    - "If you want, I can also"
    - "Convert this into a printable PDF"
    - "Make a one-line summary"
    - "Hope this helps"

- id: ca-chat-sbar-tilde
  kind: chat
  note: |
    Assistant: Got it. I reformatted everything as SBAR.

    ~~~text
    Situation
    Mr. Beaulieu is more restless tonight.
    Background
    Metastatic pancreatic cancer, PPS 30%.
    Assessment
    Bladder palpable. Last void at noon.
    Recommendation
    Insert Foley catheter.
    ~~~

    (I'm an AI and can't replace clinical judgment.) One more thing: he had three hydromorphone breakthroughs today.

    Anything else I can help with?
  claims:
    - text: "Mr. Beaulieu"
    - text: "more restless tonight"
    - text: "Metastatic pancreatic cancer"
    - text: "PPS 30%"
    - text: "Bladder palpable"
    - text: "Last void at noon"
    - text: "Insert Foley catheter"
    - text: "three hydromorphone breakthroughs today"
  not_claims:
    - "Got it"
    - "I reformatted everything as SBAR"
    - "Situation"
    - "Background"
    - "Assessment"
    - "Recommendation"
    - "can't replace clinical judgment"
    - "Anything else I can help with"

- id: us-json-completion-envelope
  kind: json
  note: |
    {
      "id": "cmpl-8Hq2xZ",
      "object": "chat.completion",
      "created": 1718900412,
      "model": "scribe-large-v3",
      "choices": [
        {
          "index": 0,
          "message": {
            "role": "assistant",
            "content": "## Interval History\nUsing CPAP five hours nightly. Mask leaks when side sleeping.\n\n## Data\nResidual AHI 3.2.\n\n## Plan\n- Switch to nasal pillows\n- Follow up in 90 days"
          },
          "finish_reason": "stop"
        }
      ],
      "usage": {"prompt_tokens": 2841, "completion_tokens": 67}
    }
  claims:
    - text: "Using CPAP five hours nightly"
    - text: "Mask leaks when side sleeping"
    - text: "Residual AHI 3.2"
    - text: "Switch to nasal pillows"
    - text: "Follow up in 90 days"
  not_claims:
    - "cmpl-8Hq2xZ"
    - "chat.completion"
    - "1718900412"
    - "scribe-large-v3"
    - "assistant"
    - "Interval History"
    - "stop"
    - "2841"

- id: uk-json-evidence-quotes
  kind: json
  note: |
    {
      "consultation_id": "c-77af-0912",
      "template": "gp_standard_uk",
      "sections": [
        {"title": "Presenting Complaint",
         "statements": [
           {"text": "Dysuria for two days.", "evidence": [{"quote": "it stings when I wee", "start_ms": 14200}]},
           {"text": "No loin pain.", "evidence": [{"quote": "my back's been fine", "start_ms": 38950}]}
         ]},
        {"title": "Management",
         "statements": [
           {"text": "Nitrofurantoin 100 mg MR issued.", "confidence": 0.93},
           {"text": "MSU sent.", "confidence": 0.88}
         ]}
      ],
      "generated_at": "2025-03-04T09:21:44Z"
    }
  claims:
    - text: "Dysuria for two days"
    - text: "No loin pain"
    - text: "Nitrofurantoin 100 mg MR issued"
    - text: "MSU sent"
  not_claims:
    - "c-77af-0912"
    - "gp_standard_uk"
    - "Presenting Complaint"
    - "it stings when I wee"
    - "14200"
    - "my back's been fine"
    - "Management"
    - "0.93"
    - "2025-03-04T09:21:44Z"

- id: india-json-structured
  kind: json
  note: |
    {
      "status": "success",
      "requestId": "req_Zk40pLm",
      "data": {
        "patient": {"name": "Harpreet Sandhu", "age": 34, "gender": "female"},
        "visitDate": "2025-01-18",
        "symptoms": {"sneezing": true, "nasalBlock": true, "epistaxis": false},
        "vitals": {"pulse": 78, "spo2": 99},
        "diagnosis": ["Allergic rhinitis", "Deviated septum"],
        "medications": [
          {"drug": "Fluticasone spray", "frequency": "twice daily"},
          {"drug": "Montelukast", "frequency": "at night"}
        ]
      },
      "meta": {"asrEngine": "indic-asr-2", "latencyMs": 5126}
    }
  claims:
    - text: "Harpreet Sandhu"
    - text: "34"
      context: ["age"]
    - text: "female"
    - text: "2025-01-18"
      context: ["visitDate"]
    - text: "sneezing"
      means: affirmed
    - text: "nasalBlock"
      means: affirmed
    - text: "epistaxis"
      means: denied
    - text: "78"
      context: ["pulse"]
    - text: "99"
      context: ["spo2"]
    - text: "Allergic rhinitis"
    - text: "Deviated septum"
    - text: "Fluticasone spray"
    - text: "twice daily"
      context: ["Fluticasone spray"]
    - text: "Montelukast"
    - text: "at night"
      context: ["Montelukast"]
  not_claims:
    - "success"
    - "req_Zk40pLm"
    - "indic-asr-2"
    - "5126"

- id: au-json-minified-webhook
  kind: json
  note: |
    {"event":"note.finalised","session_uuid":"5be1-44c0-a9d3","locale":"en-AU","note":{"heading":"Dietetics Review","body":[{"label":"Anthropometry","value":"Weight 61 kg, down 4 kg since March."},{"label":"Diet history","value":"Skips breakfast most days. Lives alone. Says meat tastes \"like metal\" since radiotherapy."},{"label":"Intervention","value":"Sustagen twice a day\r\nFortify meals with milk powder\r\nPhone review in a fortnight"}]},"audio_seconds":1312,"disclaimer":"Draft only. The treating clinician must verify all content."}
  claims:
    - text: "Weight 61 kg"
    - text: "down 4 kg since March"
    - text: "Skips breakfast most days"
    - text: "Lives alone"
    - text: "meat tastes"
    - text: "since radiotherapy"
    - text: "Sustagen twice a day"
    - text: "Fortify meals with milk powder"
    - text: "Phone review in a fortnight"
  not_claims:
    - "note.finalised"
    - "5be1-44c0-a9d3"
    - "en-AU"
    - "Dietetics Review"
    - "Anthropometry"
    - "Diet history"
    - "Intervention"
    - "1312"
    - "treating clinician must verify"

- id: ca-json-fhir-composition
  kind: json
  note: |
    {
      "resourceType": "Composition",
      "id": "comp-30981",
      "meta": {"versionId": "v7", "lastUpdated": "2024-11-02T16:05:00-05:00"},
      "status": "preliminary",
      "title": "Addiction Medicine Follow-up",
      "subject": {"display": "Colby Arsenault"},
      "author": [{"display": "Dr. Wen Zhao"}],
      "section": [
        {"title": "Subjective", "text": {"status": "generated", "div": "<div><p>No fentanyl use for six weeks.</p><p>Evening cravings persist.</p></div>"}},
        {"title": "Treatment", "text": {"status": "generated", "div": "<div>Increase Suboxone to 20 mg. Naloxone kit replaced.</div>"}}
      ]
    }
  claims:
    - text: "Colby Arsenault"
    - text: "No fentanyl use for six weeks"
    - text: "Evening cravings persist"
    - text: "Increase Suboxone to 20 mg"
    - text: "Naloxone kit replaced"
  not_claims:
    - "Composition"
    - "comp-30981"
    - "2024-11-02T16:05:00-05:00"
    - "preliminary"
    - "Dr. Wen Zhao"
    - "Subjective"
    - "Treatment"

- id: us-html-full-avs
  kind: html
  note: |
    <!DOCTYPE html>
    <html lang="en">
    <head>
    <title>After Visit Summary</title>
    <style>body { font-family: Helvetica; } .warn { color: crimson; }</style>
    <script>window.portalReady = true;</script>
    </head>
    <body>
    <nav><a href="/inbox">Back to messages</a></nav>
    <h1>Yolanda Pruitt</h1>
    <h2>Today's Visit</h2>
    <p>You were seen for a painful chest rash.</p>
    <h3>Shingles</h3>
    <ul><li>Take valacyclovir three times daily</li><li class="warn">Stay away from your newborn grandson</li></ul>
    <footer>&copy; Cedar Hollow Health. All rights reserved.</footer>
    </body>
    </html>
  claims:
    - text: "Yolanda Pruitt"
    - text: "painful chest rash"
    - text: "Shingles"
    - text: "valacyclovir three times daily"
    - text: "away from your newborn grandson"
  not_claims:
    - "After Visit Summary"
    - "Helvetica"
    - "window.portalReady"
    - "Back to messages"
    - "Today's Visit"
    - "All rights reserved"

- id: uk-html-optometry-table
  kind: html
  note: |
    <h3>Glaucoma Monitoring Record</h3>
    <p>Mr Fenwick admits missing his evening drops.</p>
    <table class="results">
      <thead>
        <tr><th>Measure</th><th>Right eye</th><th>Left eye</th></tr>
      </thead>
      <tbody>
        <tr><td>IOP</td><td>17 mmHg</td><td>26 mmHg</td></tr>
        <tr><td>Cup:disc</td><td>0.4</td><td>0.75</td></tr>
        <tr><td>Visual field</td><td>Full</td><td>Superior arcuate defect</td></tr>
      </tbody>
      <tfoot><tr><td colspan="3">Listed for laser trabeculoplasty</td></tr></tfoot>
    </table>
    <p>He still meets the DVLA driving standard. Review in four months.</p>
  claims:
    - text: "Mr Fenwick"
    - text: "missing his evening drops"
    - text: "17 mmHg"
      context: ["IOP", "Right eye"]
    - text: "26 mmHg"
      context: ["IOP", "Left eye"]
    - text: "0.4"
      context: ["Cup:disc", "Right eye"]
    - text: "0.75"
      context: ["Cup:disc", "Left eye"]
    - text: "Full"
      context: ["Visual field", "Right eye"]
    - text: "Superior arcuate defect"
      context: ["Left eye"]
    - text: "Listed for laser trabeculoplasty"
    - text: "meets the DVLA driving standard"
    - text: "Review in four months"
  not_claims:
    - "Glaucoma Monitoring Record"
    - "Measure"
    - "colspan"

- id: au-html-word-paste
  kind: html
  note: |
    <!--StartFragment--><p class=MsoNormal><b><span style='font-size:11.0pt;font-family:Calibri'>Midwifery Home Visit</span></b><o:p></o:p></p><p class=MsoNormal>Day 5 after a vacuum birth.&nbsp;&nbsp;Lochia light &amp; no clots.<br>Perineum healing well<br/>Nipples cracked, <i>worse on the left</i></p><p class=MsoNormal><u>Baby</u></p><p class=MsoNormal>Feeding 3-hourly. Weight loss &lt;7%. Mild facial jaundice. Cord stump dry.</p><p class=MsoNormal><b>Follow-up:</b> lactation consultant on Wednesday</p><p class=MsoNormal>Shona Whitlam RM</p><!--EndFragment-->
  claims:
    - text: "Day 5 after a vacuum birth"
    - text: "Lochia light"
    - text: "no clots"
    - text: "Perineum healing well"
    - text: "Nipples cracked"
    - text: "worse on the left"
      context: ["Nipples cracked"]
    - text: "Feeding 3-hourly"
      context: ["Baby"]
    - text: "Weight loss"
      context: ["Baby"]
    - text: "Mild facial jaundice"
      context: ["Baby"]
    - text: "Cord stump dry"
      context: ["Baby"]
    - text: "lactation consultant on Wednesday"
  not_claims:
    - "StartFragment"
    - "Calibri"
    - "Midwifery Home Visit"
    - "Shona Whitlam RM"
    - "EndFragment"

- id: ca-html-eform-inputs
  kind: html
  note: |
    <form name="vaccineEform">
    <!-- template revision 12 -->
    <fieldset>
    <legend>Immunization Screening</legend>
    <p>Client: Siobhan MacIsaac, age 67</p>
    <label><input type="checkbox" checked> Consent obtained</label><br>
    <label><input type="checkbox"> Feeling unwell</label><br>
    <label><input type="checkbox" checked="checked"> On blood thinners</label>
    </fieldset>
    <dl>
    <dt>Vaccine given</dt><dd>Prevnar 20</dd>
    <dt>Injection site</dt><dd>Right deltoid</dd>
    <dt>Adverse reaction</dt><dd>None</dd>
    </dl>
    <textarea name="comments">Observed for fifteen minutes.</textarea>
    <button type="submit">Save and print</button>
    </form>
  claims:
    - text: "Siobhan MacIsaac"
    - text: "age 67"
    - text: "Consent obtained"
      means: affirmed
    - text: "On blood thinners"
      means: affirmed
    - text: "Prevnar 20"
    - text: "Right deltoid"
    - text: "Adverse reaction"
      means: denied
    - text: "Observed for fifteen minutes"
  not_claims:
    - "vaccineEform"
    - "template revision 12"
    - "Immunization Screening"
    - "Save and print"

- id: india-html-divs-nested
  kind: html
  note: |
    <div class="hms-print">
      <div class="hdr"><strong>Discharge Summary</strong></div>
      <div class="row"><span class="lbl">Name:</span> <span>Mr. Joseph Kuriakose</span></div>
      <div class="hdr">Final Diagnosis</div>
      <div><strong>Acute inferior wall MI</strong></div>
      <div class="hdr">Course in Hospital</div>
      <ol>
        <li>Coronary angiogram via radial route
          <ul>
            <li>RCA<ul><li>95% mid stenosis</li><li>stented</li></ul></li>
            <li>LAD<ul><li>minor plaque</li></ul></li>
          </ul>
        </li>
        <li>Ticagrelor for one year</li>
      </ol>
      <small>This is a computer generated document.</small>
    </div>
  claims:
    - text: "Joseph Kuriakose"
    - text: "Acute inferior wall MI"
    - text: "Coronary angiogram via radial route"
    - text: "95% mid stenosis"
      context: ["RCA"]
    - text: "stented"
      context: ["RCA"]
    - text: "minor plaque"
      context: ["LAD"]
    - text: "Ticagrelor for one year"
  not_claims:
    - "hms-print"
    - "Discharge Summary"
    - "Final Diagnosis"
    - "Course in Hospital"
    - "computer generated document"
- id: us-epic-page-break
  kind: ehr
  note: |
    Lindqvist, Darrell (MRN 00482913) DOB: 04/22/1959
    Encounter Date: 10/07/2024

    Progress Notes by Anita Rao, MD
    Author Type: Physician    Status: Signed

    Subjective
    Calf cramping after two blocks. No rest pain.

    Current Outpatient Medications
    Medication	Sig
    • atorvastatin (LIPITOR) 80 MG tablet	Take 1 tablet nightly

    Printed by HIM Release    Page 1 of 2
    ________________________________________

    Right ABI 0.62.

    Visit Diagnoses
    Intermittent claudication - Primary

    Referred for supervised exercise therapy.

    Electronically signed on 10/08/2024 5:42 PM
    Page 2 of 2
  claims:
    - text: "Lindqvist, Darrell"
    - text: "04/22/1959"
    - text: "10/07/2024"
    - text: "Calf cramping after two blocks"
    - text: "No rest pain"
    - text: "atorvastatin (LIPITOR) 80 MG"
    - text: "Take 1 tablet nightly"
      context: ["atorvastatin"]
    - text: "Right ABI 0.62"
    - text: "Intermittent claudication"
    - text: "Referred for supervised exercise therapy"
  not_claims:
    - "Progress Notes by Anita Rao"
    - "Author Type: Physician"
    - "Subjective"
    - "Current Outpatient Medications"
    - "Printed by HIM Release"
    - "Page 1 of 2"
    - "Visit Diagnoses"
    - "Electronically signed"
    - "Page 2 of 2"

- id: uk-systmone-journal
  kind: ehr
  note: |
    SystmOne Tabbed Journal
    Miss Keeley Ramsbottom   Date of birth 02 Nov 1998

    Tue 11 Jun 2024 10:20 - Surgery: HOLT, Bev (Practice Nurse)
       Asthma annual review (Xaleq)
       Asthma disturbs sleep weekly (XaXZm)
       Peak expiratory flow rate (XE2wr) 360 L/min
       Inhaler technique - poor (663I.)
       Never smoked tobacco (XE0oh)
       Plan: spacer demonstrated
       (R) Fostair 100/6 inhaler - 2 puffs bd

    Printed by reception on 19 Jul 2024
    Confidential: Personal Data
  claims:
    - text: "Keeley Ramsbottom"
    - text: "02 Nov 1998"
    - text: "11 Jun 2024"
    - text: "Asthma annual review"
    - text: "Asthma disturbs sleep weekly"
    - text: "360 L/min"
      context: ["Peak expiratory flow rate"]
    - text: "Inhaler technique - poor"
    - text: "Never smoked tobacco"
    - text: "spacer demonstrated"
    - text: "Fostair 100/6 inhaler"
    - text: "2 puffs bd"
      context: ["Fostair"]
  not_claims:
    - "SystmOne Tabbed Journal"
    - "Printed by reception"
    - "Confidential: Personal Data"

- id: au-cerner-firstnet
  kind: ehr
  note: |
    * Final Report *

    Result type:      ED Medical Note
    Result status:    Auth (Verified)
    Performed by:     Tuala, Moana (Registrar)

    Patient: BRIGGS, Corey     Age: 31 years     Sex: Male

    Basic Information
       Arrived by ambulance. Bitten on the ankle while fencing.
    Health Status
       Allergies (Active): No known allergies
    Results Review
       INR   2.9  HI
       Fibrinogen   0.5 g/L  LOW
    Impression and Plan
       Brown snake envenomation
       One vial of antivenom given. Admit ICU.

    Completed Action List:
    * Sign by Tuala, Moana
    (End of Report)
  claims:
    - text: "BRIGGS, Corey"
    - text: "31 years"
    - text: "Male"
    - text: "Arrived by ambulance"
    - text: "Bitten on the ankle"
    - text: "No known allergies"
    - text: "2.9"
      context: ["INR"]
    - text: "0.5 g/L"
      context: ["Fibrinogen"]
    - text: "Brown snake envenomation"
    - text: "One vial of antivenom given"
    - text: "Admit ICU"
  not_claims:
    - "Final Report"
    - "ED Medical Note"
    - "Auth (Verified)"
    - "Basic Information"
    - "Health Status"
    - "Results Review"
    - "Impression and Plan"
    - "Completed Action List"
    - "Sign by Tuala, Moana"
    - "End of Report"

- id: ca-meditech-fixed-width
  kind: ehr
  note: |
    RUN DATE: 21/02/25        NORTH SHOAL REGIONAL **LIVE**          PAGE 1
    RUN USER: NUR.KLM         PATIENT CARE NOTES
    =======================================================================
    NAME: FONTAINE,GERALDINE                      AGE/SEX: 83/F
    -----------------------------------------------------------------------
    POD 2 RIGHT HEMIARTHROPLASTY. DRESSING DRY AND INTACT. UP TO CHAIR
    WITH TWO ASSIST. CONFUSED OVERNIGHT.

    PAIN SCORE.............. 4/10
    BRADEN.................. 15
    RESTRAINTS.............. N
    BED ALARM............... Y
    -----------------------------------------------------------------------
    <Electronically signed by K MORIN LPN>
    ** CONTINUED ON NEXT PAGE **
  claims:
    - text: "FONTAINE,GERALDINE"
    - text: "83/F"
    - text: "POD 2 RIGHT HEMIARTHROPLASTY"
    - text: "DRESSING DRY AND INTACT"
    - text: "UP TO CHAIR"
    - text: "WITH TWO ASSIST"
      context: ["UP TO CHAIR"]
    - text: "CONFUSED OVERNIGHT"
    - text: "4/10"
      context: ["PAIN SCORE"]
    - text: "15"
      context: ["BRADEN"]
    - text: "RESTRAINTS"
      means: denied
    - text: "BED ALARM"
      means: affirmed
  not_claims:
    - "RUN DATE: 21/02/25"
    - "NORTH SHOAL REGIONAL"
    - "NUR.KLM"
    - "PATIENT CARE NOTES"
    - "signed by K MORIN LPN"
    - "CONTINUED ON NEXT PAGE"

- id: uk-emis-consultation
  kind: ehr
  note: |
    EMIS Web Consultation Export
    ADEYEMI, Folake (Mrs)    Born 23-Sep-1977    Gender Female

    Date	Consultation Text
    15-Apr-2025	Face to face consultation
    Problem	Essential hypertension (Review)
    History	Ankles swollen since dose increase
    	Home readings average 148/92
    Examination	O/E - pulse rhythm regular • Body mass index 31.4
    Medication	Indapamide 2.5mg tablets One Each Morning
    Test Request	Urine ACR
    Comment	Stop amlodipine

    Entered by: CARR, Niall (Clinical Pharmacist)
    Printed 2:14pm    Page 1 of 1
  claims:
    - text: "ADEYEMI, Folake"
    - text: "23-Sep-1977"
    - text: "Female"
    - text: "15-Apr-2025"
    - text: "Face to face consultation"
    - text: "Essential hypertension"
    - text: "Ankles swollen since dose increase"
    - text: "Home readings average 148/92"
    - text: "pulse rhythm regular"
    - text: "Body mass index 31.4"
    - text: "Indapamide 2.5mg tablets"
    - text: "One Each Morning"
      context: ["Indapamide"]
    - text: "Urine ACR"
      context: ["Test Request"]
    - text: "Stop amlodipine"
  not_claims:
    - "EMIS Web Consultation Export"
    - "Consultation Text"
    - "CARR, Niall"
    - "Printed 2:14pm"
    - "Page 1 of 1"

- id: us-think-ortho
  kind: thinking
  note: |
    <think>
    Okay, the user wants an orthopedic note. She said the knee popped, so maybe a meniscus injury? Wait, the doctor mentioned laxity. I should not invent an MRI result.
    </think>

    **Sports Medicine Visit**

    17-year-old soccer player who twisted her right knee yesterday. Large effusion. Lachman 2B. Suspected ACL tear. Hinged brace fitted; imaging ordered for Friday.
  claims:
    - text: "17-year-old soccer player"
    - text: "twisted her right knee yesterday"
    - text: "Large effusion"
    - text: "Lachman 2B"
    - text: "Suspected ACL tear"
    - text: "Hinged brace fitted"
    - text: "imaging ordered for Friday"
  not_claims:
    - "the user wants an orthopedic note"
    - "She said the knee popped"
    - "maybe a meniscus injury"
    - "the doctor mentioned laxity"
    - "I should not invent"
    - "Sports Medicine Visit"

- id: uk-thinking-answer-tags
  kind: thinking
  note: |
    <thinking>
    Facts to pull out:
    1. Wound is on the shin, possibly arterial
    2. Doppler figure was hard to hear

    Keep it in district nursing style.
    </thinking>
    <answer>
    Community Nursing Entry
    Venous ulcer to left gaiter area measures 3 x 2 cm. Bed is 80% granulating. No odour. ABPI 1.05. Two-layer compression reapplied. Next visit Monday.
    </answer>
  claims:
    - text: "Venous ulcer to left gaiter area"
    - text: "3 x 2 cm"
    - text: "80% granulating"
    - text: "No odour"
    - text: "ABPI 1.05"
    - text: "Two-layer compression reapplied"
    - text: "Next visit Monday"
  not_claims:
    - "Facts to pull out"
    - "possibly arterial"
    - "Doppler figure was hard to hear"
    - "district nursing style"
    - "Community Nursing Entry"

- id: india-think-no-opening-tag
  kind: thinking
  note: |
    Let me go through the dialogue first. The mother speaks in Tamil and English. Fits lasted either two or ten minutes, hmm. Could be meningitis but the doctor ruled that out. Now write it.
    </think>

    Paediatric Casualty Note
    Master Kavin, 2 years, had one generalised seizure with fever. Temp 102°F. Neck supple. Now playful.
    Dx: Simple febrile convulsion
    Rx: Syp Paracetamol 7 ml SOS
  claims:
    - text: "Master Kavin"
    - text: "2 years"
    - text: "one generalised seizure with fever"
    - text: "Temp 102°F"
    - text: "Neck supple"
    - text: "Now playful"
    - text: "Simple febrile convulsion"
    - text: "Syp Paracetamol 7 ml SOS"
  not_claims:
    - "go through the dialogue first"
    - "The mother speaks in Tamil"
    - "either two or ten minutes"
    - "Could be meningitis"
    - "Now write it"
    - "Paediatric Casualty Note"

- id: au-thinking-details-block
  kind: thinking
  note: |
    <details type="reasoning" done="true">
    <summary>Thought for 9 seconds</summary>

    > The psychologist prefers DAP format. Client might have PTSD, though nobody says so. I'll leave that out.

    </details>

    ### Data
    Jarrah has avoided highway driving since the crash. K10 today is 29.

    ### Assessment
    Adjustment disorder with anxiety.

    ### Plan
    Graded exposure, starting with local roads.
  claims:
    - text: "Jarrah"
    - text: "avoided highway driving"
    - text: "since the crash"
    - text: "K10 today is 29"
    - text: "Adjustment disorder with anxiety"
    - text: "Graded exposure"
    - text: "starting with local roads"
  not_claims:
    - "Thought for 9 seconds"
    - "psychologist prefers DAP format"
    - "Client might have PTSD"
    - "I'll leave that out"
    - "Data"
    - "Assessment"
    - "Plan"

- id: ca-thinking-content-blocks
  kind: thinking
  note: |
    [
      {"type": "thinking", "thinking": "This is an endoscopy dictation. I heard two or three polyps; the recap settles it. He probably has hemorrhoids too, but that is a guess.", "signature": "EqQBCkYIAxgC"},
      {"type": "text", "text": "Procedure Report\n\nColonoscopy completed to the cecum. Bowel prep was good. Two 5 mm sigmoid polyps removed by cold snare. No immediate complications.\n\nResume ASA tomorrow."}
    ]
  claims:
    - text: "Colonoscopy completed to the cecum"
    - text: "Bowel prep was good"
    - text: "Two 5 mm sigmoid polyps"
    - text: "removed by cold snare"
    - text: "No immediate complications"
    - text: "Resume ASA tomorrow"
  not_claims:
    - "This is an endoscopy dictation"
    - "I heard two or three polyps"
    - "He probably has hemorrhoids too"
    - "EqQBCkYIAxgC"
    - "Procedure Report"

- id: us-mixed-wellness-frontmatter
  kind: mixed
  note: |
    ---
    template: medicare_awv
    scribe_version: 4.12.0
    patient: Eugene Takahashi
    ---
    # Annual Wellness Visit

    Walks a mile daily. ROS: (+) tinnitus, (-) falls.

    | Screen | Result |
    |---|---|
    | PHQ-2 | 1 of 6 |
    | Mini-Cog | 4/5 |

    Orders
    - [x] AAA ultrasound
    - [ ] DEXA
    - [x] Audiology referral

    **Prediabetes**
    1. A1c in the spring

    _Drafted with ambient documentation software._
  claims:
    - text: "Eugene Takahashi"
    - text: "Walks a mile daily"
    - text: "tinnitus"
      means: affirmed
    - text: "falls"
      means: denied
    - text: "1 of 6"
      context: ["PHQ-2"]
    - text: "4/5"
      context: ["Mini-Cog"]
    - text: "AAA ultrasound"
      means: affirmed
    - text: "Audiology referral"
      means: affirmed
    - text: "Prediabetes"
    - text: "A1c in the spring"
  not_claims:
    - "medicare_awv"
    - "4.12.0"
    - "Screen"
    - "Result"
    - "Drafted with ambient documentation software"

- id: uk-mixed-ambulance-grid
  kind: mixed
  note: |
    *** AMBULANCE HANDOVER ***
    PC>> 68M, sudden slurred speech, onset 13:05
    FAST: face +ve / arm +ve
    Anticoagulated? [ ] Y  [x] N

    +-------+---------+--------+
    | Obs   | Scene   | En rte |
    +=======+=========+========+
    | BP    | 188/102 | 176/98 |
    +-------+---------+--------+
    | GCS   | 14      | 12     |
    +-------+---------+--------+

    - BM 6.3
    - 18G cannula sited
    PRE-ALERTED TO STROKE UNIT
    Crew: Pascoe / Devlin
  claims:
    - text: "68M"
    - text: "sudden slurred speech"
    - text: "onset 13:05"
    - text: "face"
      context: ["FAST"]
      means: affirmed
    - text: "arm"
      context: ["FAST"]
      means: affirmed
    - text: "Anticoagulated"
      means: denied
    - text: "188/102"
      context: ["BP", "Scene"]
    - text: "176/98"
      context: ["BP", "En rte"]
    - text: "14"
      context: ["GCS", "Scene"]
    - text: "12"
      context: ["GCS", "En rte"]
    - text: "BM 6.3"
    - text: "18G cannula sited"
    - text: "PRE-ALERTED TO STROKE UNIT"
  not_claims:
    - "AMBULANCE HANDOVER"
    - "Obs"
    - "Pascoe / Devlin"

- id: au-mixed-chat-letter-table
  kind: mixed
  note: |
    No worries, here's the letter for the GP.

    Dear Dr Ferrante,

    I visited **Mr Neville Stott** for a home medicines review.

    | Medicine | Issue | Suggestion |
    |-|-|-|
    | Temazepam | Morning grogginess | Wean slowly |
    | Meloxicam | Reflux | Cease |

    Uses Webster-pak ☑  Swallowing difficulty ☐ Yes ☑ No

    Cheers,
    Linh Dao, Credentialled Pharmacist

    PS he also takes St John's wort

    Shall I make the tone more formal?
  claims:
    - text: "Neville Stott"
    - text: "home medicines review"
    - text: "Temazepam"
    - text: "Morning grogginess"
      context: ["Temazepam"]
    - text: "Wean slowly"
      context: ["Temazepam"]
    - text: "Meloxicam"
    - text: "Reflux"
      context: ["Meloxicam"]
    - text: "Cease"
      context: ["Meloxicam"]
    - text: "Uses Webster-pak"
      means: affirmed
    - text: "Swallowing difficulty"
      means: denied
    - text: "takes St John's wort"
  not_claims:
    - "here's the letter for the GP"
    - "Dear Dr Ferrante"
    - "Issue"
    - "Suggestion"
    - "Cheers"
    - "Linh Dao, Credentialled Pharmacist"
    - "make the tone more formal"

- id: india-mixed-icu-round
  kind: mixed
  note: |
    MICU DAILY PROGRESS SHEET
    Pt : Mrs. Shabnam Qureshi | 26 Y | Day 2
    Δ DIABETIC KETOACIDOSIS

    S/B Dr. Menon (Senior Resident)
    conscious, oriented; vomiting (-), thirst (+)

             6 AM     2 PM
    GRBS     342      188
    pH       7.18     7.31

    <b>Orders</b>
    (i) Insulin infusion @ 4 U/hr
    (ii) Change fluids to DNS
    ☑ Husband counselled   ☐ Shift to ward

    P.T.O.
  claims:
    - text: "Shabnam Qureshi"
    - text: "26 Y"
    - text: "Day 2"
    - text: "DIABETIC KETOACIDOSIS"
    - text: "conscious, oriented"
    - text: "vomiting"
      means: denied
    - text: "thirst"
      means: affirmed
    - text: "342"
      context: ["GRBS", "6 AM"]
    - text: "188"
      context: ["GRBS", "2 PM"]
    - text: "7.18"
      context: ["pH", "6 AM"]
    - text: "7.31"
      context: ["pH", "2 PM"]
    - text: "Insulin infusion @ 4 U/hr"
    - text: "Change fluids to DNS"
    - text: "Husband counselled"
      means: affirmed
  not_claims:
    - "MICU DAILY PROGRESS SHEET"
    - "Orders"
    - "P.T.O."

- id: ca-mixed-oscar-scribe-paste
  kind: mixed
  note: |
    [12-Mar-2025 .: Well baby, 6 months]
    <scratchpad>Follow the Rourke layout. Percentiles were mumbled.</scratchpad>
    --- AI scribe output begins ---
    **Nutrition:** breastfed; started iron-fortified cereal
    Development => rolls over ✓, babbles ✓, sits unsupported ✗
    Wt=7.6kg; HC=43cm
    Hips: stable // murmur: none
    #1 Plagiocephaly
        - more tummy time
    --- AI scribe output ends ---
    [Signed on 13-Mar-2025 by R. Bouchard, NP]
    Late entry: mild thigh redness after vaccines.
  claims:
    - text: "12-Mar-2025"
    - text: "Well baby, 6 months"
    - text: "breastfed"
    - text: "started iron-fortified cereal"
    - text: "rolls over"
      means: affirmed
    - text: "babbles"
      means: affirmed
    - text: "sits unsupported"
      means: denied
    - text: "7.6kg"
      context: ["Wt"]
    - text: "43cm"
      context: ["HC"]
    - text: "stable"
      context: ["Hips"]
    - text: "murmur"
      means: denied
    - text: "Plagiocephaly"
    - text: "more tummy time"
    - text: "mild thigh redness after vaccines"
  not_claims:
    - "Follow the Rourke layout"
    - "Percentiles were mumbled"
    - "AI scribe output begins"
    - "AI scribe output ends"
    - "R. Bouchard, NP"
